// Operations on the elements of two arrays, and a function that launches a
// thread for each element.

#ifndef BENCH_ELEMENTS_H
#define BENCH_ELEMENTS_H

#include <cuda_fp16.h>

template <class T> struct Add {
  using Element = T;
  __device__ T operator()(T a, T b, int) const { return a + b; }
};

struct Moved {
  using Element = unsigned char;
  __device__ Element operator()(Element a, Element b, int) const {
    return abs(a - b) > 20 ? 255 : 0;
  }
};

struct Gated {
  using Element = __half;
  __device__ __half operator()(__half a, __half b, int) const {
    float x = a;
    return x / (1 + __expf(-x)) * float(b);
  }
};

struct ByColumn {
  using Element = __half;
  int columns = 1000;
  __device__ __half operator()(__half a, __half b, int i) const {
    return float(a) * (i % columns) + float(b);
  }
};

template <class Op, class T = typename Op::Element>
void map(const T *a, const T *b, T *y, int n);

#define INSTANTIATE(Op)                                                        \
  template void map<Op>(const Op::Element *, const Op::Element *,              \
                        Op::Element *, int);
#define INSTANTIATE_ALL                                                        \
  INSTANTIATE(Add<float>)                                                      \
  INSTANTIATE(Add<__half>)                                                     \
  INSTANTIATE(Moved) INSTANTIATE(Gated) INSTANTIATE(ByColumn)

#endif
