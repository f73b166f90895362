#ifndef BENCH_TRIAD_CUH
#define BENCH_TRIAD_CUH

// The STREAM triad, over a grid-stride loop.
static __global__ void triad(float *base, float *scaled, float *out, int n) {
  int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    out[i] = base[i] + 3.0f * scaled[i];
  }
}

#endif
