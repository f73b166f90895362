// A matrix times a vector: each thread walks along one row, with unit stride.

#include "harness.cuh"

__global__ void row_dot(float *matrix, float *weights, float *out, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  out[row] = 0;
  for (int col = 0; col < n; col++) {
    out[row] += matrix[row * n + col] * weights[col];
  }
}

int main() {
  float *matrix = bench::input<float>(8192 * 8192, 1);
  float *weights = bench::input<float>(8192, 2);
  float *out = bench::output<float>(8192);
  bench::Timer timer;
  while (timer.next())
    row_dot<<<128, 64>>>(matrix, weights, out, 8192);
  timer.report(out, 8192);
}
