// A tiled product of square matrices, which fills the GPU.

#include "harness.cuh"
#include "tiled_gemm.cuh"

int main() {
  float *left = bench::input<float>(2048 * 2048, 1);
  float *right = bench::input<float>(2048 * 2048, 2);
  float *out = bench::output<float>(2048 * 2048);
  bench::Timer timer;
  while (timer.next())
    tiled_gemm<<<dim3(128, 128), dim3(16, 16)>>>(left, right, out, 2048, 2048);
  timer.report(out, 2048 * 2048);
}
