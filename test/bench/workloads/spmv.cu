// A sparse matrix times a vector, one warp per row.

#include "harness.cuh"

__global__ void spmv(float *entries, int *columns, float *vector,
                     float *partial, int row_length) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int begin = thread / 32 * row_length, end = begin + row_length;
  float sum = 0;
  for (int i = begin + thread % 32; i < end; i += 32) {
    sum += entries[i] * vector[columns[i]];
  }
  partial[thread] = sum;
}

int main() {
  float *entries = bench::input<float>(1 << 25, 1);
  int *columns = bench::input<int>(1 << 25, 2, 1 << 21);
  float *vector = bench::input<float>(1 << 21, 3);
  float *partial = bench::output<float>(8192 * 256);
  bench::Timer timer;
  while (timer.next())
    spmv<<<8192, 256>>>(entries, columns, vector, partial, 512);
  timer.report(partial, 8192 * 256);
}
