#include "rows.h"

__global__ void add_floats(const float *a, const float *b, float *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[at + i] = a[at + i] + b[at + i];
}

__global__ void add_halves(const __half *a, const __half *b, __half *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[at + i] = a[at + i] + b[at + i];
}

__global__ void gate_halves(const __half *a, const __half *b, __half *y,
                            int n) {
  size_t at = size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[at + i] = gated(a[at + i], b[at + i]);
}

__global__ void compare_bytes(const unsigned char *a, const unsigned char *b,
                              unsigned char *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[at + i] = moved(a[at + i], b[at + i]);
}

__global__ void norm_halves(const __half *x, const __half *gain, __half *y,
                            int n) {
  size_t at = size_t(blockIdx.x) * n;
  float squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    float value = x[at + i];
    squares += value * value;
  }
  float scale = rsqrtf(block_sum(squares) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[at + i] = float(x[at + i]) * scale * float(gain[i]);
}
