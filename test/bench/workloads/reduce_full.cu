// A reduction with enough blocks to fill 132 SMs.

#include "harness.cuh"
#include "reduce.cuh"

int main() {
  float *in = bench::input<float>(1 << 27, 1);
  float *partial = bench::output<float>(1056 * 256);
  bench::Timer timer;
  while (timer.next())
    reduce<<<1056, 256>>>(in, partial, 1 << 27);
  timer.report(partial, 1056 * 256);
}
