// One element to a thread, and no loop.

#include "elements.h"

template <class Op, class T>
static __global__ void single(Op op, const T *a, const T *b, T *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = op(a[i], b[i], i);
}

template <class Op, class T> void map(const T *a, const T *b, T *y, int n) {
  single<<<(n + 255) / 256, 256>>>(Op(), a, b, y, n);
}

INSTANTIATE_ALL
