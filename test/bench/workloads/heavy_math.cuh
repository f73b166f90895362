#ifndef BENCH_HEAVY_MATH_CUH
#define BENCH_HEAVY_MATH_CUH

// A sum whose every term takes a double-precision root and a division.
static __global__ void heavy_math(float *in, float *partial, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  double sum = 0;
  for (int i = thread; i < n; i += stride) {
    double x = in[i];
    sum += sqrt(x + 1.0) / (x + 2.0);
  }
  partial[thread] = sum;
}

#endif
