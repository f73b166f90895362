// Kernels that give a block to each row of `n` elements, as a library declares
// them. Nothing that cuahead reads launches them.

#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include <cuda_fp16.h>

__global__ void add_floats(const float *a, const float *b, float *y, int n);
__global__ void add_halves(const __half *a, const __half *b, __half *y, int n);
__global__ void gate_halves(const __half *a, const __half *b, __half *y, int n);
__global__ void compare_bytes(const unsigned char *a, const unsigned char *b,
                              unsigned char *y, int n);
__global__ void norm_halves(const __half *x, const __half *gain, __half *y,
                            int n);

__device__ inline __half gated(__half input, __half gate) {
  float x = input;
  return x / (1 + __expf(-x)) * float(gate);
}

__device__ inline unsigned char moved(unsigned char before,
                                      unsigned char after) {
  return abs(before - after) > 20 ? 255 : 0;
}

/// The block's sum, in every thread.
__device__ inline float block_sum(float own) {
  __shared__ float of_warp[32];
  for (int distance = 16; distance > 0; distance /= 2)
    own += __shfl_xor_sync(~0u, own, distance);
  if (threadIdx.x % 32 == 0)
    of_warp[threadIdx.x / 32] = own;
  __syncthreads();
  own = threadIdx.x % 32 < blockDim.x / 32 ? of_warp[threadIdx.x % 32] : 0;
  for (int distance = 16; distance > 0; distance /= 2)
    own += __shfl_xor_sync(~0u, own, distance);
  return own;
}

#endif
