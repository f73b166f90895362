// A transposed matrix times a vector: each thread walks down one column.

#include "harness.cuh"

__global__ void column_dot(float *matrix, float *weights, float *out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  out[col] = 0;
  for (int row = 0; row < n; row++) {
    out[col] += matrix[row * n + col] * weights[row];
  }
}

int main() {
  float *matrix = bench::input<float>(8192 * 8192, 1);
  float *weights = bench::input<float>(8192, 2);
  float *out = bench::output<float>(8192);
  bench::Timer timer;
  while (timer.next())
    column_dot<<<32, 256>>>(matrix, weights, out, 8192);
  timer.report(out, 8192);
}
