#include "../../include/kernels.cuh"

template <class T> __global__ void total(T *in, T *out, int n) {
  T sum = 0;
  for (int i = 0; i < n; i++) {
    sum += in[i * 64] / (sum + 1);
    static_assert(__LINE__ == 7, "lines moved");
  }
  out[threadIdx.x] = sum;
}

inline void report_header() { report(__FILE__, __LINE__); }
