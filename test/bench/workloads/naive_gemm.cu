// A matrix product that accumulates in global memory.

#include "harness.cuh"

__global__ void naive_gemm(float *left, float *right, float *out, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  out[row * n + col] = 0;
  for (int k = 0; k < n; k++) {
    out[row * n + col] += left[row * n + k] * right[k * n + col];
  }
}

int main() {
  float *left = bench::input<float>(1024 * 1024, 1);
  float *right = bench::input<float>(1024 * 1024, 2);
  float *out = bench::output<float>(1024 * 1024);
  bench::Timer timer;
  while (timer.next())
    naive_gemm<<<dim3(32, 128), dim3(32, 8)>>>(left, right, out, 1024);
  timer.report(out, 1024 * 1024);
}
