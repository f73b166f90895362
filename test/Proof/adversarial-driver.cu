// Routes through unwinding, the driver's copies, callbacks and copies of tables.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90 -std=c++17

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda.h>

namespace cg = cooperative_groups;
#define T threadIdx.x

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}

__global__ void unwound(float *no_in, float *out) { out[T] = no_in[T]; }
struct Guard {
  float *a, *b;
  ~Guard() { unwound<<<1, 32>>>(a, b); }
};
static void descend(float *a, float *b, int n) {
  if (n)
    return descend(a, a, n - 1);
  Guard guard{a, b};
  throw 1;
}

__global__ void unified(float *no_in, float *out) { out[T] = no_in[T]; }
static void copies_by_driver() {
  float *a = fresh(), *b = fresh();
  cuMemcpy((CUdeviceptr)&b, (CUdeviceptr)&a, sizeof a);
  unified<<<1, 32>>>(a, b);
}

__global__ void replayed(float *no_in, float *out) { out[T] = no_in[T]; }
static void replays(cudaStream_t capturing, cudaGraphExec_t captured) {
  float *a = fresh(), *b, *slot = fresh();
  cudaMemcpy(slot, &a, sizeof a, cudaMemcpyDefault);
  cudaMemcpyAsync(&b, slot, sizeof b, cudaMemcpyDefault, capturing);
  b = fresh();
  cudaGraphLaunch(captured, 0);
  cudaDeviceSynchronize();
  replayed<<<1, 32>>>(a, b);
}

__global__ void sized(float *no_in, float *out) { out[T] = no_in[T]; }
static float *picked, *spare;
static size_t shared_bytes(int) {
  picked = spare;
  return 0;
}
static void sizes() {
  int grid, block;
  picked = fresh(), spare = fresh();
  cudaOccupancyMaxPotentialBlockSizeVariableSMem(&grid, &block, sized, shared_bytes);
  sized<<<1, 32>>>(picked, spare);
}

__global__ void publish(float **slot, float *p) { *slot = p; }
__global__ void published(float *no_in, float *out) { out[T] = no_in[T]; }
static void launches_handle() {
  float *a = fresh(), **slot;
  cudaMallocManaged(&slot, sizeof a);
#if __CUDACC_VER_MAJOR__ >= 13
  cudaKernel_t handle;
  cudaGetKernel(&handle, publish);
  cudaLaunchConfig_t shape = {1, 1};
  cudaLaunchKernelEx(&shape, handle, slot, a);
#endif
  cudaDeviceSynchronize();
  published<<<1, 32>>>(a, *slot);
}

__global__ void second_element(float *no_in, float **table, float *other) {
  float *mine[2] = {other, other};
  cg::memcpy_async(cg::this_thread(), &mine[0], table, sizeof mine);
  cg::wait(cg::this_thread());
  *mine[1] = 1;
  *other = *no_in;
}

__device__ float counter;
struct Counting {
  __device__ void sync() const { counter += 1; }
};
__global__ void own_group(float *no_in, float *out) {
  cg::wait(Counting{});
  *out = *no_in;
}

__global__ void control(float *yes_in, float *out) { out[T] = yes_in[T]; }

int main(int n, char **) {
  try {
    descend(fresh(), fresh(), n);
  } catch (int) {
  }
  copies_by_driver();
  replays(nullptr, nullptr);
  sizes();
  launches_handle();
  float *a = fresh(), *both[] = {a, a}, **table = (float **)fresh();
  cudaMemcpy(table, both, sizeof both, cudaMemcpyDefault);
  second_element<<<1, 1>>>(a, table, fresh());
  cudaGetSymbolAddress((void **)&a, counter);
  own_group<<<1, 1>>>(a, fresh());
  control<<<1, 32>>>(fresh(), fresh());
}
