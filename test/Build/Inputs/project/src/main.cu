#include "detail/total.cuh"
#include <kernels.cuh>

int main(int count, char **) {
  report(__FILE__, __LINE__);
  report_header();
  if (count == 1)
    return 0;
  float *a, *b;
  cudaMalloc(&a, 1 << 20);
  cudaMalloc(&b, 1 << 20);
  scale<<<1, 32>>>(a, b);
  generated<<<1, 32>>>(a, b);
  total<<<1, 32>>>(a, b, count);
}
