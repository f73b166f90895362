// The kernel of elements.cu by hand: with the loads of BATCH elements first, or
// with -DPACKS in packs of 16 bytes.

#include "elements.h"

#ifndef BATCH
#define BATCH 4
#endif

template <class T> struct alignas(16) Pack {
  static constexpr int lanes = 16 / sizeof(T);
  T at[lanes];
};

template <class Op, class T>
__global__ void packed(Op op, const T *a, const T *b, T *y, int n) {
  int pack = blockIdx.x * blockDim.x + threadIdx.x;
  if (pack >= n / Pack<T>::lanes)
    return;
  Pack<T> as = reinterpret_cast<const Pack<T> *>(a)[pack];
  Pack<T> bs = reinterpret_cast<const Pack<T> *>(b)[pack], ys;
#pragma unroll
  for (int k = 0; k < Pack<T>::lanes; ++k)
    ys.at[k] = op(as.at[k], bs.at[k], pack * Pack<T>::lanes + k);
  reinterpret_cast<Pack<T> *>(y)[pack] = ys;
}

template <class Op, class T>
__global__ void batched(Op op, const T *a, const T *b, T *y, int n) {
  int first = blockIdx.x * BATCH * blockDim.x + threadIdx.x;
  T as[BATCH], bs[BATCH];
#pragma unroll
  for (int k = 0; k < BATCH; ++k)
    if (int i = first + k * blockDim.x; i < n)
      as[k] = a[i], bs[k] = b[i];
#pragma unroll
  for (int k = 0; k < BATCH; ++k)
    if (int i = first + k * blockDim.x; i < n)
      y[i] = op(as[k], bs[k], i);
}

template <class Op, class T> void map(const T *a, const T *b, T *y, int n) {
#ifdef PACKS
  if ((size_t(a) | size_t(b) | size_t(y)) % 16 == 0 && n % Pack<T>::lanes == 0)
    packed<<<(n / Pack<T>::lanes + 255) / 256, 256>>>(Op(), a, b, y, n);
  else
#endif
    batched<<<(n + 256 * BATCH - 1) / (256 * BATCH), 256>>>(Op(), a, b, y, n);
}

INSTANTIATE_ALL
