// The kernels of rows.cu by hand: in batches of four, or with -DPACKS in packs
// of 16 bytes. The sum of the norm keeps its order, so it is never packed.

#include "rows.h"

template <class T> struct alignas(16) Pack {
  static constexpr int lanes = 16 / sizeof(T);
  T at[lanes];
};

template <class T, class Op>
__device__ void map_row(const T *a, const T *b, T *y, int n, Op op) {
#ifdef PACKS
  auto apart = [&](const T *p) { return p == y || p + n <= y || y + n <= p; };
  if ((size_t(a) | size_t(b) | size_t(y)) % 16 != 0 ||
      n % Pack<T>::lanes != 0 || !apart(a) || !apart(b)) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      y[i] = op(a[i], b[i]);
    return;
  }
  for (int i = threadIdx.x; i < n / Pack<T>::lanes; i += blockDim.x) {
    Pack<T> as = reinterpret_cast<const Pack<T> *>(a)[i];
    Pack<T> bs = reinterpret_cast<const Pack<T> *>(b)[i], ys;
#pragma unroll
    for (int k = 0; k < Pack<T>::lanes; ++k)
      ys.at[k] = op(as.at[k], bs.at[k]);
    reinterpret_cast<Pack<T> *>(y)[i] = ys;
  }
#else
  for (int first = threadIdx.x; first < n; first += 4 * blockDim.x) {
    T as[4], bs[4];
#pragma unroll
    for (int k = 0; k < 4; ++k)
      if (int i = first + k * blockDim.x; i < n)
        as[k] = a[i], bs[k] = b[i];
#pragma unroll
    for (int k = 0; k < 4; ++k)
      if (int i = first + k * blockDim.x; i < n)
        y[i] = op(as[k], bs[k]);
  }
#endif
}

__global__ void add_floats(const float *a, const float *b, float *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  map_row(a + at, b + at, y + at, n, [](auto p, auto q) { return p + q; });
}

__global__ void add_halves(const __half *a, const __half *b, __half *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  map_row(a + at, b + at, y + at, n, [](auto p, auto q) { return p + q; });
}

__global__ void gate_halves(const __half *a, const __half *b, __half *y,
                            int n) {
  size_t at = size_t(blockIdx.x) * n;
  map_row(a + at, b + at, y + at, n,
          [](auto p, auto q) { return gated(p, q); });
}

__global__ void compare_bytes(const unsigned char *a, const unsigned char *b,
                              unsigned char *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  map_row(a + at, b + at, y + at, n,
          [](auto p, auto q) { return moved(p, q); });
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
  map_row(x + at, gain, y + at, n,
          [&](float p, float q) { return __half(p * scale * q); });
}
