// Times the kernels of rows.h. Each line has a kernel, its rows, their length,
// the threads of a block, milliseconds and a digest.

#include "../workloads/harness.cuh"
#include "rows.h"

struct Shape {
  int rows, length, threads;
};

template <class T>
void measure(const char *name, void (*kernel)(const T *, const T *, T *, int),
             double limit) {
  // Full and small launches, then rows that are not aligned, and single trips.
  const Shape shapes[] = {{8192, 4096, 256}, {8192, 4096, 1024},
                          {32, 4096, 256},   {32, 4096, 1024},
                          {8192, 4095, 256}, {8192, 4095, 1024},
                          {65536, 512, 256}, {131072, 256, 256}};
  constexpr size_t count = 8192 * 4096;
  T *a = bench::input<T>(count, 1, limit),
    *b = bench::input<T>(count, 2, limit);
  for (Shape shape : shapes) {
    T *y = bench::output<T>(count);
    bench::Timer timer;
    while (timer.next())
      kernel<<<shape.rows, shape.threads>>>(a, b, y, shape.length);
    std::printf("%s %d %d %d ", name, shape.rows, shape.length, shape.threads);
    timer.report(y, count);
  }
}

int main() {
  measure("add_floats", add_floats, 1);
  measure("add_halves", add_halves, 1);
  measure("gate_halves", gate_halves, 1);
  measure("compare_bytes", compare_bytes, 256);
  measure("norm_halves", norm_halves, 1);
}
