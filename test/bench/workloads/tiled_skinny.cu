// A tiled product with only 16 rows, which leaves the GPU under-filled.

#include "harness.cuh"
#include "tiled_gemm.cuh"

int main() {
  float *left = bench::input<float>(16 * 16384, 1);
  float *right = bench::input<float>(16384 * 4096, 2);
  float *out = bench::output<float>(16 * 4096);
  bench::Timer timer;
  while (timer.next())
    tiled_gemm<<<dim3(256, 1), dim3(16, 16)>>>(left, right, out, 16384, 4096);
  timer.report(out, 16 * 4096);
}
