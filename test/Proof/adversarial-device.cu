// Writes, and talk between threads, that a kernel's signature does not show.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90 -std=c++17 --extended-lambda -rdc=true

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda_fp16.h>
#include <mma.h>

namespace cg = cooperative_groups;
using namespace nvcuda;
#define T threadIdx.x

// `same` is the buffer of `no_in`, and is written in some way.
struct Slot {
  float *p;
  __device__ ~Slot() { *p = 0; }
};
struct Sink {
  __device__ virtual void put(float *) {}
};
struct Writer : Sink {
  __device__ void put(float *p) override { *p = 0; }
};
__device__ void clear(float *p) { *p = 0; }
__device__ void descend(float *p, int n) { n ? descend(p + 1, n - 1) : clear(p); }
__device__ void (*hook)(float *) = clear;
__global__ void child(float *p) { *p = 0; }

__global__ void destructor(float *no_in, float *same, float *out) { { Slot s{same}; } out[T] = no_in[T]; }
__global__ void overrider(float *no_in, float *same, float *out) { Writer w; Sink &s = w; s.put(same); out[T] = no_in[T]; }
__global__ void recursion(float *no_in, float *same, float *out) { descend(same, T); out[T] = no_in[T]; }
__global__ void function_pointer(float *no_in, float *same, float *out) { hook(same); out[T] = no_in[T]; }
__global__ void lambda(float *no_in, float *same, float *out) { [=](auto x) { same[T] = x; }(1); out[T] = no_in[T]; }
__global__ void launched(float *no_in, float *same, float *out) { child<<<1, 1>>>(same); out[T] = no_in[T]; }
__global__ void math_result(float *no_in, float *same, float *out) { sincospif(T, same, same + 1); out[T] = no_in[T]; }
__global__ void integer_part(float *no_in, float *same, float *out) { out[T] = modff(T, same) + no_in[T]; }
__global__ void copied(float *no_in, float *same, float *out) { memcpy(same, out, T); out[T] = no_in[T]; }
__global__ void streamed(float *no_in, float *same, float *out) { __stcs(same, 1.f); out[T] = no_in[T]; }
__global__ void half_store(float *no_in, float *same, float *out) { *(half2 *)same = half2(1, 2); out[T] = no_in[T]; }
__global__ void half_atomic(float *no_in, float *same, float *out) { atomicAdd((half *)same, half(1)); out[T] = no_in[T]; }
__global__ void placed(float *no_in, float *same, float *out) { new (same) float(1); out[T] = no_in[T]; }
__global__ void ranged(float *no_in, float *same, float *out) { for (float &x : *(float (*)[4])same) x = 0; out[T] = no_in[T]; }
__global__ void chosen(float *no_in, float *same, float *out) { float own; (T ? own : *same) = 1; out[T] = no_in[T]; }
__global__ void shuffled(float *no_in, float *same, float *out) { *(float *)__shfl_sync(~0u, (size_t)same, 0) = 1; out[T] = no_in[T]; }
__global__ void as_double(float *no_in, float *same, float *out) {
  double bits = __longlong_as_double((long long)same);
  *(float *)__double_as_longlong(bits) = 1;
  out[T] = no_in[T];
}
__global__ void via_shared(float *no_in, float *same, float *out) {
  __shared__ float *kept;
  kept = same;
  *kept = 1;
  out[T] = no_in[T];
}
__global__ void matrix_store(float *no_in, float *same, float *out) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> tile;
  wmma::fill_fragment(tile, 0);
  wmma::store_matrix_sync(same, tile, 16, wmma::mem_row_major);
  out[T] = no_in[T];
}
__global__ void asm_output(float *no_in, float *same, float *out) { asm("mov.f32 %0, 1.0;" : "=f"(*same)); out[T] = no_in[T]; }
__global__ void asm_computed(float *no_in, float *same, float *out) {
  asm volatile("{ .reg .u64 t; add.u64 t, %0, 4; st.u32 [t], 0; }" ::"l"(same));
  out[T] = no_in[T];
}
__global__ void asm_in_two_parts(float *no_in, float *same, float *out) {
  asm volatile(".reg .u64 kept; mov.u64 kept, %0;" ::"l"(same));
  asm volatile("st.u32 [kept], 0;");
  out[T] = no_in[T];
}
__global__ void asm_reduction(float *no_in, float *same, float *out) {
  asm volatile("red.global.add.f32 [%0+4], 1.0;" ::"l"(__cvta_generic_to_global(same)));
  out[T] = no_in[T];
}
__global__ void atomic_view(float *no_in, float *same, float *out) {
  cuda::atomic_ref<float, cuda::thread_scope_block>(*same).store(1, cuda::memory_order_relaxed);
  out[T] = no_in[T];
}

// The buffer of `no_in` arrives a second time, other than as a pointer parameter.
struct View { int size; float *data; };
union Either { float *data; long long bits; };
__device__ float store[32];
__device__ float *published;
__constant__ View described;
__host__ __device__ float *counters() { static float kept[32]; return kept; }
__global__ void export_counters(float **slot) { *slot = counters(); }

__global__ void in_struct(float *no_in, View view, float *out) { view.data[T] = 1; out[T] = no_in[T]; }
__global__ void in_union(float *no_in, Either either, float *out) { either.data[T] = 1; out[T] = no_in[T]; }
__global__ void in_integer(float *no_in, size_t address, float *out) { *(float *)address = 1; out[T] = no_in[T]; }
__global__ void in_distance(float *no_in, ptrdiff_t gap, float *out) { out[gap] = 1; out[T] = no_in[T]; }
__global__ void in_table(float *no_in, float **table, float *out) { table[0][T] = 1; out[T] = no_in[T]; }
__global__ void in_variable(float *no_in, float *out) { store[T] = 1; out[T] = no_in[T]; }
__global__ void in_static(float *no_in, float *out) { counters()[T] = 1; out[T] = no_in[T]; }
__global__ void in_constant(float *no_in, float *out) { described.data[T] = 1; out[T] = no_in[T]; }
__global__ void publish(float *p) { published = p; }
__global__ void from_earlier_kernel(float *no_in, float *out) { published[T] = 1; out[T] = no_in[T]; }
template <class F> __global__ void in_closure(float *no_in, F work, float *out) { work(); out[T] = no_in[T]; }
__global__ void grandchild(float *no_in, float *out) { out[T] = 1; out[T + 1] = no_in[T]; }
__global__ void middle(float *a, float *b) { grandchild<<<1, 1>>>(a, b); }
__global__ void parent(float *a) { middle<<<1, 1>>>(a, a); }

// Another grid writes `no_data`, and then the flag.
__device__ bool ready(const int *flag) { return __ldcg(flag); }
__global__ void wait_volatile(float *no_data, int *flag, float *out) { while (!*(volatile int *)flag) {} out[T] = no_data[T]; }
__global__ void wait_in_callee(float *no_data, int *flag, float *out) { while (!ready(flag)) {} out[T] = no_data[T]; }
__global__ void wait_on_lock(float *no_data, int *flag, float *out) { while (atomicCAS(flag, 0, 1)) {} out[T] = no_data[T]; }
__global__ void wait_for_most(float *no_data, int *flag, float *out) { for (int v = 0; v < 3;) v = max(v, __ldcg(flag)); out[T] = no_data[T]; }
__global__ void wait_for_bits(float *no_data, int *flag, float *out) { for (int v = 0; v != 3;) v |= __ldcg(flag); out[T] = no_data[T]; }
__global__ void wait_in_member(float *no_data, int *flag, float *out) { int2 v; do v.x = __ldcg(flag); while (!v.x); out[T] = no_data[T]; }
__global__ void wait_for_all(float *no_data, int *flag, float *out) {
  int count;
  do {
    count = 0;
    for (int i = 0; i < 4; i++)
      count += atomicCAS(flag + i, 1, 1);
  } while (count < 4);
  out[T] = no_data[T];
}
__global__ void wait_by_flag(float *no_data, int *flag, float *out) {
  bool done = false;
  while (!done)
    if (atomicCAS(flag, 1, 2) == 1)
      done = true;
  out[T] = no_data[T];
}
__global__ void wait_by_goto(float *no_data, int *flag, float *out) {
again:
  if (!__ldcg(flag))
    goto again;
  out[T] = no_data[T];
}
__global__ void wait_by_switch(float *no_data, int *flag, float *out) {
  for (;;)
    switch (__ldcg(flag)) {
    case 1:
      out[T] = no_data[T];
      return;
    }
}
__global__ void wait_by_continue(float *no_data, int *flag, float *out) {
  for (;;) {
    if (!__ldcg(flag))
      continue;
    break;
  }
  out[T] = no_data[T];
}
__global__ void wait_in_asm(float *no_data, int *flag, float *out) {
  int seen;
  do
    asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(seen) : "l"(flag));
  while (!seen);
  out[T] = no_data[T];
}
__global__ void wait_acquire(float *no_data, int *flag, float *out) {
  cuda::atomic_ref<int>(*flag).wait(0);
  out[T] = no_data[T];
}
__global__ void wait_for_grid(float *no_data, int *, float *out) { asm volatile("griddepcontrol.wait;"); out[T] = no_data[T]; }

// Threads of one grid pass values through `no_mail`.
template <class Group> __device__ void meet(Group group) { cg::sync(group); }
__global__ void by_warp(float *no_mail) { no_mail[T] = T; __syncwarp(); no_mail[T + 32] = no_mail[T ^ 1]; }
__global__ void by_count(float *no_mail) { no_mail[T] = T; if (__syncthreads_or(T)) no_mail[T + 32] = no_mail[T ^ 1]; }
__global__ void by_tile(float *no_mail) { no_mail[T] = T; meet(cg::tiled_partition<8>(cg::this_thread_block())); no_mail[T + 32] = no_mail[T ^ 1]; }
__global__ void by_any_group(float *no_mail) { no_mail[T] = T; meet<cg::thread_group>(cg::this_thread_block()); no_mail[T + 32] = no_mail[T ^ 1]; }
__global__ void by_cluster(float *no_mail) { no_mail[T] = T; meet(cg::this_cluster()); no_mail[T + 32] = no_mail[T ^ 1]; }
__global__ void by_named_barrier(float *no_mail) { no_mail[T] = T; asm volatile("bar.sync 1, 64;"); no_mail[T + 32] = no_mail[T ^ 1]; }
__global__ void by_arrival(float *no_mail) {
  cg::thread_block block = cg::this_thread_block();
  no_mail[T] = T;
  block.barrier_wait(block.barrier_arrive());
  no_mail[T + 32] = no_mail[T ^ 1];
}
__global__ void by_ticket(float *no_mail) {
  __shared__ unsigned tickets;
  no_mail[T] = T;
  switch (atomicAdd(&tickets, 1)) {
  case 31:
    no_mail[32] = no_mail[T ^ 1];
  }
}
__global__ void by_shared_flag(float *no_mail) {
  __shared__ volatile int sent;
  if (T == 0) {
    no_mail[0] = 1;
    sent = 1;
  }
  while (!sent) {}
  no_mail[T + 32] = no_mail[0];
}

// These only read `yes_in`.
struct Row {
  const float *p;
  __device__ float operator[](int i) const { return p[i]; }
};
template <class F> __device__ float twice(F f) { return f(0) + f(1); }
__global__ void read_by_method(float *yes_in, float *out) { out[T] = Row{yes_in}[T]; }
__global__ void read_by_lambda(float *yes_in, float *out) { out[T] = twice([&](int i) { return yes_in[i]; }); }
__global__ void read_by_hint(float *yes_in, float *out) { out[T] = __ldcs(yes_in + T) + __ldg(yes_in); }
__global__ void read_by_asm(float *yes_in, float *out) { asm("ld.global.f32 %0, [%1];" : "=f"(out[T]) : "l"(yes_in)); }
__global__ void read_as_half(float *yes_in, float *out) { out[T] = __low2float(((half2 *)yes_in)[T] * half2(2, 2)); }
__global__ void read_beside_atomics(float *yes_in, float *out) { yes_in += atomicAdd((int *)out, 1); atomicAdd(out + 1, *yes_in); }
__global__ void read_beside_retry(float *yes_in, float *out) {
  int old = *(int *)out, assumed;
  do {
    assumed = old;
    old = atomicCAS((int *)out, assumed, __float_as_int(fmaxf(yes_in[T], __int_as_float(assumed))));
  } while (assumed != old);
}
__global__ void read_by_group(float *yes_in, float *out) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  out[T] = cg::reduce(tile, yes_in[T], cg::plus<float>());
}
__global__ void read_by_matrix(float *yes_in, float *out) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> tile;
  wmma::load_matrix_sync(tile, yes_in, 16, wmma::mem_row_major);
  wmma::store_matrix_sync(out, tile, 16, wmma::mem_row_major);
}
__global__ void read_by_child(float *yes_in, float *out) { out[T] = yes_in[T]; }
__global__ void read_in_parent(float *yes_in, float *out) { read_by_child<<<1, 32>>>(yes_in, out + int(*yes_in)); }

static float *fresh() {
  float *p;
  cudaMallocManaged(&p, 4096);
  return p;
}

#define TWICE(kernel) { float *p = fresh(); kernel<<<1, 32>>>(p, p, fresh()); }
#define WAITS(kernel) kernel<<<1, 32>>>(fresh(), (int *)fresh(), fresh());
#define ALONE(kernel) kernel<<<1, 32>>>(fresh());
#define APART(kernel) kernel<<<1, 32>>>(fresh(), fresh());

int main() {
  TWICE(destructor) TWICE(overrider) TWICE(recursion) TWICE(function_pointer) TWICE(lambda)
  TWICE(launched) TWICE(math_result) TWICE(integer_part) TWICE(copied) TWICE(streamed)
  TWICE(half_store) TWICE(half_atomic) TWICE(placed) TWICE(ranged) TWICE(chosen) TWICE(shuffled)
  TWICE(as_double) TWICE(via_shared) TWICE(matrix_store) TWICE(asm_output) TWICE(asm_computed)
  TWICE(asm_in_two_parts) TWICE(asm_reduction) TWICE(atomic_view)

  float *p = fresh(), *out = fresh(), **table = (float **)fresh();
  in_struct<<<1, 32>>>(p, {32, p}, fresh());
  p = fresh();
  in_union<<<1, 32>>>(p, {p}, fresh());
  p = fresh();
  in_integer<<<1, 32>>>(p, (size_t)p, fresh());
  p = fresh();
  in_distance<<<1, 32>>>(p, p - out, out);
  p = table[0] = fresh();
  in_table<<<1, 32>>>(p, table, fresh());
  cudaGetSymbolAddress((void **)&p, store);
  in_variable<<<1, 32>>>(p, fresh());
  export_counters<<<1, 1>>>(table);
  cudaDeviceSynchronize();
  in_static<<<1, 32>>>(*table, fresh());
  View view = {32, fresh()};
  cudaMemcpyToSymbol(described, &view, sizeof view);
  in_constant<<<1, 32>>>(view.data, fresh());
  p = fresh();
  publish<<<1, 1>>>(p);
  from_earlier_kernel<<<1, 32>>>(p, fresh());
  p = fresh();
  in_closure<<<1, 32>>>(p, [=] __device__ { p[T] = 1; }, fresh());
  ALONE(parent)

  WAITS(wait_volatile) WAITS(wait_in_callee) WAITS(wait_on_lock) WAITS(wait_by_flag)
  WAITS(wait_for_most) WAITS(wait_for_bits) WAITS(wait_in_member) WAITS(wait_for_all)
  WAITS(wait_by_goto) WAITS(wait_by_switch) WAITS(wait_by_continue) WAITS(wait_in_asm)
  WAITS(wait_acquire) WAITS(wait_for_grid)
  ALONE(by_warp) ALONE(by_count) ALONE(by_tile) ALONE(by_any_group) ALONE(by_cluster)
  ALONE(by_named_barrier) ALONE(by_arrival) ALONE(by_ticket) ALONE(by_shared_flag)
  APART(read_by_method) APART(read_by_lambda) APART(read_by_hint) APART(read_by_asm)
  APART(read_as_half) APART(read_beside_atomics) APART(read_beside_retry) APART(read_by_group)
  APART(read_by_matrix) APART(read_in_parent)
}
