// Many small bags of embeddings.

#include "embedding_bag.cuh"
#include "harness.cuh"

int main() {
  float *table = bench::input<float>(128 << 21, 1);
  int *rows = bench::input<int>(2048 * 150, 2, 1 << 21);
  float *out = bench::output<float>(2048 * 128);
  bench::Timer timer;
  while (timer.next())
    embedding_bag<<<2048, 128>>>(table, rows, out, 150, 128);
  timer.report(out, 2048 * 128);
}
