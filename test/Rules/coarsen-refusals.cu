// RUN: cuahead check %s --rules=coarsen --prefetch-loops=all --no-verify --explain -- -arch=sm_90 -std=c++17 \
// RUN:   | FileCheck %s --implicit-check-not=rewrite:

#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>
#include <tuple>
namespace cg = cooperative_groups;

#define I (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} some of a block's may not come
__global__ void ends_before_barrier(float *y, int n) {
  if (I >= n) return;
  __syncthreads();
  y[I] = 0;
}

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} some of a block's may not come
__global__ void shuffles_in_guard(float *y, int n) {
  if (I < n) y[I] = __shfl_down_sync(~0u, y[I], 1);
}

__device__ void meet_if(bool wanted) {
  if (wanted) __syncthreads();
}
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} some of a block's may not come
__global__ void callee_may_meet(float *y, int n) { meet_if(I < n); }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} '__activemask' depends on which other threads are running
__global__ void active_lanes(unsigned *y) { y[I] = __activemask(); }

// CHECK: [[@LINE+1]]:17: left alone: kernel not coarsened:
__global__ void whole_grid(float *y) {
  y[I] = 1;
  cg::this_grid().sync();
}

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} '__threadfence' depends on
__global__ void fenced(float *y) {
  y[I] = 1;
  __threadfence();
}

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} waiting for this volatile access
__global__ void signals(volatile int *flag) { flag[I] = 1; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} may wait here for another's atomic operation
__global__ void polls(int *flag) {
  for (int k = 0; k < 8; ++k)
    if (atomicAdd(flag + blockIdx.x, 0)) break;
}

__device__ int own_index() { return I; }
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a function that it calls reads 'blockIdx'
__global__ void index_by_call(float *y) { y[own_index()] = 0; }

__device__ int stride(int blocks = gridDim.x) { return blocks; }
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a function that it calls reads 'gridDim'
__global__ void default_argument(float *y) { y[I] = stride(); }

struct Place {
  unsigned block = blockIdx.x;
};
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a function that it calls reads 'blockIdx'
__global__ void member_initialiser(float *y) { y[I] = Place().block; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a function that it calls reads 'blockIdx'
__global__ void by_group(float *y) { y[cg::this_thread_block().group_index().x] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} could not stand for this 'blockIdx'
__global__ void qualified(float *y) { y[::blockIdx.x] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} this asm may depend on the block
__global__ void by_asm(unsigned *y) { asm("mov.u32 %0, %%ctaid.x;" : "=r"(y[I])); }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} 'clock64' depends on where or when the block runs
__global__ void timed(long long *y) { y[I] = clock64(); }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} 'printf' does more than compute
__global__ void prints(int *y) { printf("%d", y[I]); }

// CHECK: [[@LINE+1]]:17: left alone: kernel not coarsened: {{.*}}{{assert|not compiled}}
__global__ void asserts(int *y) { assert(y[I]); }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} the target of this call is not known
__global__ void indirect(float *y, float (*f)(float)) { y[I] = f(y[I]); }

__device__ float elsewhere(float);
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} the definition of 'elsewhere' is not in sight
__global__ void unseen(float *y) { y[I] = elsewhere(y[I]); }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} code that is not compiled here may do more
__global__ void other_build(float *y) {
#ifdef OTHER
  y[own_index()] = 1;
#endif
  y[I] = 0;
}

#ifdef OTHER
#define LEAVE_IF(test) if (test) return
#else
#define LEAVE_IF(test) (void)0
#endif
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} code that is not compiled here may do more
__global__ void other_return(float *y, int n) {
  int i = I;
  LEAVE_IF(i >= n);
  y[i] *= 2;
}

struct Origin {
#ifdef OTHER
  unsigned block = blockIdx.x;
#else
  unsigned block = 0;
#endif
};
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} {{another build|not compiled}}
__global__ void other_member(float *y) { y[I] = Origin{}.block; }

struct Both {
  template <size_t> __device__ unsigned get() const { return blockIdx.x; }
};
template <> struct std::tuple_size<Both> { static constexpr size_t value = 2; };
template <size_t K> struct std::tuple_element<K, Both> { using type = unsigned; };
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a function that it calls reads 'blockIdx'
__global__ void binding(float *y) {
  auto [first, second] = Both();
  y[first] = second;
}

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} its body may change macros
__global__ void redefines(float *y) {
#undef SIZE
  y[I] = 0;
}

__global__ void __launch_bounds__(256) bounded_before(float *y);
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} only its prototype has its launch bounds
__global__ void bounded_before(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} 'calls' is static
__global__ void counts(float *y) {
  static int calls;
  y[I] = atomicAdd(&calls, 1);
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: {{.*}} its declaration has '__cluster_dims__'
__global__ void __cluster_dims__(2, 1, 1) clustered(float *y) { y[I] = 0; }

__cluster_dims__(2, 1, 1)
// CHECK: [[@LINE+1]]:{{.*}} left alone: {{.*}} its declaration has '__cluster_dims__'
__global__ void clustered_above(float *y) { y[I] = 0; }

__global__ void __cluster_dims__(2, 1, 1) clustered_before(float *y);
// CHECK: [[@LINE+1]]:{{.*}} left alone: {{.*}} its declaration has '__cluster_dims__'
__global__ void clustered_before(float *y) { y[I] = 0; }

#define KERNEL(name) __global__ void name(float *y)
// CHECK: [[@LINE+1]]:{{.*}} left alone: {{.*}} a macro writes its declaration
KERNEL(by_macro) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a parameter has no name
__global__ void nameless(float *y, int) { y[I] = 0; }

struct Counted {
  __host__ __device__ Counted(const Counted &other) : copies(other.copies + 1) {}
  int copies;
};
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} 'counted' cannot be copied for each thread
__global__ void copies(float *y, Counted counted) { y[I] = counted.copies; }

__global__ void overloaded(int *y);
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} it is overloaded
__global__ void overloaded(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:{{.*}} left alone: {{.*}} its template is specialised
template <class T> __global__ void special(T *y) { y[I] = 0; }
template <> __global__ void special(int *y) { y[I] = 1; }

int taken_thread;
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} the name 'taken_thread' is taken
__global__ void taken(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} no launch of it is in sight
__global__ void unlaunched(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} launched through its address
__global__ void cooperative(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a macro or an #if has a say in the launch
__global__ void in_macro(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} not a statement of its own
__global__ void in_expression(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} may need an attribute that is set on the kernel
__global__ void much_shared(float *y) { y[I] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} may need an attribute that is set on the kernel
__global__ void set_up_before(float *y) { y[I] = 0; }
struct SetUp {
  cudaError_t status = cudaFuncSetAttribute(set_up_before, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16);
} set_up;

#ifdef OTHER
#define BLOCK 256, 0, cudaStreamPerThread
#else
#define BLOCK 256
#endif
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a macro or an #if has a say in the launch
__global__ void longer_configuration(float *y) { y[I] = 0; }

__global__ void optional(float *y);
#ifndef TUNED
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} take the kernel from elsewhere
__global__ void optional(float *y) { y[I] = 0; }
#endif

// CHECK: [[@LINE+1]]:{{.*}} left alone: {{.*}} another file makes the instance
template <class T> __global__ void made_elsewhere(T *y) { y[I] = 0; }
extern template __global__ void made_elsewhere(float *);
template __global__ void made_elsewhere(int *);

#define CHECKED(launch) launch
void launch(float *y, int n) {
  whole_grid<<<n, 256>>>(y);
  special<<<n, 256>>>(y);
  void *arguments[] = {&y};
  cudaLaunchCooperativeKernel((void *)cooperative, n, 256, arguments);
  CHECKED((in_macro<<<n, 256>>>(y)));
  in_expression<<<n, 256>>>(y), cudaDeviceSynchronize();
  cudaFuncSetAttribute(much_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16);
  much_shared<<<n, 256, 1 << 16>>>(y);
  set_up_before<<<n, 256, 1 << 16>>>(y);
  longer_configuration<<<n, BLOCK>>>(y);
  optional<<<n, 256>>>(y);
  made_elsewhere<<<n, 256>>>(y);
}
