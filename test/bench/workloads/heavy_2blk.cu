// Costly arithmetic with two blocks for each of 132 SMs.

#include "harness.cuh"
#include "heavy_math.cuh"

int main() {
  float *in = bench::input<float>(1 << 27, 1);
  float *partial = bench::output<float>(264 * 256);
  bench::Timer timer;
  while (timer.next())
    heavy_math<<<264, 256>>>(in, partial, 1 << 27);
  timer.report(partial, 264 * 256);
}
