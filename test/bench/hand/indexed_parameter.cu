// workloads/indexed_parameter.cu, with the struct left in parameter space.

#include "harness.cuh"

struct Filter {
  double taps[16];
};

__global__ void indexed_parameter(const __grid_constant__ Filter filter,
                                  int *in, float *out) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  out[thread] = filter.taps[in[thread] & 15];
}

int main() {
  Filter filter;
  for (int i = 0; i < 16; i++)
    filter.taps[i] = i + 0.5;
  int *in = bench::input<int>(1 << 23, 1, 1 << 21);
  float *out = bench::output<float>(1 << 23);
  bench::Timer timer;
  while (timer.next())
    indexed_parameter<<<32768, 256>>>(filter, in, out);
  timer.report(out, 1 << 23);
}
