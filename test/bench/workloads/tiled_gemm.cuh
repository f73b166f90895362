#ifndef BENCH_TILED_GEMM_CUH
#define BENCH_TILED_GEMM_CUH

// A matrix product through 16 by 16 tiles in shared memory.
static __global__ void tiled_gemm(float *left, float *right, float *out,
                                  int depth, int width) {
  __shared__ float left_tile[16][16];
  __shared__ float right_tile[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
  float sum = 0;
  for (int start = 0; start < depth; start += 16) {
    left_tile[y][x] = left[row * depth + start + x];
    right_tile[y][x] = right[(start + y) * width + col];
    __syncthreads();
    for (int k = 0; k < 16; k++)
      sum += left_tile[y][k] * right_tile[k][x];
    __syncthreads();
  }
  out[row * width + col] = sum;
}

#endif
