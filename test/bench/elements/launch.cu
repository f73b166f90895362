// Times the operations of elements.h. Each line has an operation, its elements,
// their offset from an aligned address, milliseconds and a digest.

#include "../workloads/harness.cuh"
#include "elements.h"

struct Shape {
  int count, offset;
};

template <class Op> void measure(const char *name, double limit) {
  using T = typename Op::Element;
  // No factor divides the last two, and one of them is not aligned.
  const Shape shapes[] = {{1 << 26, 0}, {1 << 22, 0},       {1 << 20, 0},
                          {1 << 16, 0}, {(1 << 22) - 3, 0}, {(1 << 22) - 3, 1}};
  constexpr size_t most = 1 << 26;
  T *a = bench::input<T>(most, 1, limit), *b = bench::input<T>(most, 2, limit);
  for (auto [count, offset] : shapes) {
    T *y = bench::output<T>(most);
    bench::Timer timer(101);
    while (timer.next())
      map<Op>(a + offset, b + offset, y + offset, count);
    std::printf("%s %d %d ", name, count, offset);
    timer.report(y, most);
    bench::check(cudaFree(y));
  }
}

int main() {
  measure<Add<float>>("add_floats", 1);
  measure<Add<__half>>("add_halves", 1);
  measure<Moved>("compare_bytes", 256);
  measure<Gated>("gate_halves", 1);
  measure<ByColumn>("halves_by_column", 1);
}
