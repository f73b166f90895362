// A triad with one block for each of 132 SMs.

#include "harness.cuh"
#include "triad.cuh"

int main() {
  float *base = bench::input<float>(1 << 27, 1);
  float *scaled = bench::input<float>(1 << 27, 2);
  float *out = bench::output<float>(1 << 27);
  bench::Timer timer;
  while (timer.next())
    triad<<<132, 256>>>(base, scaled, out, 1 << 27);
  timer.report(out, 1 << 27);
}
