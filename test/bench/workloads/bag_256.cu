// A few large bags of embeddings.

#include "embedding_bag.cuh"
#include "harness.cuh"

int main() {
  float *table = bench::input<float>(128 << 21, 1);
  int *rows = bench::input<int>(256 * 1000, 2, 1 << 21);
  float *out = bench::output<float>(256 * 128);
  bench::Timer timer;
  while (timer.next())
    embedding_bag<<<256, 128>>>(table, rows, out, 1000, 128);
  timer.report(out, 256 * 128);
}
