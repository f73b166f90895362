// A reduction with one block for each of 132 SMs.

#include "harness.cuh"
#include "reduce.cuh"

int main() {
  float *in = bench::input<float>(1 << 27, 1);
  float *partial = bench::output<float>(132 * 256);
  bench::Timer timer;
  while (timer.next())
    reduce<<<132, 256>>>(in, partial, 1 << 27);
  timer.report(partial, 132 * 256);
}
