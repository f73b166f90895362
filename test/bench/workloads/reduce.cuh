#ifndef BENCH_REDUCE_CUH
#define BENCH_REDUCE_CUH

// One partial sum per thread, over a grid-stride loop.
static __global__ void reduce(float *in, float *partial, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  float sum = 0;
  for (int i = thread; i < n; i += stride) {
    sum += in[i];
  }
  partial[thread] = sum;
}

#endif
