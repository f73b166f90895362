// nvcc's own atomics are read, and count as communication between threads.
// RUN: nvcc -arch=sm_90 -ptx %s -o %t.ptx
// RUN: cuahead check %s --no-verify --assume-no-alias --explain --rules=restrict -- -arch=sm_90 | FileCheck %s

#define HOW __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE

struct alignas(16) Pair {
  long first, second;
};

// CHECK: 'in' not made __restrict__: threads may exchange data through __nv_atomic_
__global__ void builtins(int *in, int *word, Pair *pair, float4 *sums) {
  int seen = __nv_atomic_fetch_add(word, *in, HOW) + __nv_atomic_exchange_n(word, 1, HOW);
  __nv_atomic_max(word, seen, HOW);
  __nv_atomic_store_n(word, __nv_atomic_load_n(in, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_SYSTEM),
                      __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_SYSTEM);
  Pair expected{}, wanted{1, 2};
  if (__nv_atomic_compare_exchange(pair, &expected, &wanted, false, __NV_ATOMIC_ACQ_REL,
                                   __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE))
    __nv_atomic_thread_fence(HOW);
  atomicExch(pair, atomicCAS_block(pair, expected, wanted));
  atomicAdd_system(sums, float4{});
}
