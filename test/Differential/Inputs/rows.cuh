// Runs a kernel of row_cases.py on memory that lies in many ways.

#ifndef ROWS_CUH
#define ROWS_CUH

#include "buffers.cuh"
#include <initializer_list>
#include <type_traits>

template <class T> __device__ float get(T value) { return value; }
inline __device__ float get(half value) { return __half2float(value); }

/// Keeps results small, so that an update in place never overflows.
template <class T> __device__ T narrowed(float value) {
  return T(int(value) & 127);
}
template <> inline __device__ half narrowed(float value) {
  return __float2half(int(value) & 127);
}

template <class In, class Out>
using Kernel = void (*)(const In *, const In *, Out *, unsigned *, int, int);

/// The program defines it, since only there can a launch be run on the CPU.
template <class In, class Out>
void launch(Kernel<In, Out> kernel, In *x, In *w, Out *y, unsigned *sums, int n,
            int pitch);

constexpr int threads = 8, widest_pack = 16, furthest_shift = 20;

/// The last row ends with its allocation, but for the one further element that
/// some bodies read.
template <class In, class Out>
UNCHECKED void run_apart(Kernel<In, Out> kernel, int n, int rows, int x_start,
                         int y_start) {
  const int pitch = (n / widest_pack + 1) * widest_pack;
  const int length = (rows - 1) * pitch + n;
  In *x = upload<In>(x_start + length + (rows == threads), n);
  In *w = upload<In>(x_start + n, n + 1);
  Out *y = upload<Out>(y_start + length, n + 2);
  unsigned *sums = upload<unsigned>(threads, 0);
  launch(kernel, x + x_start, w + x_start, y + y_start, sums, n, pitch);
  report(y, y_start + length), report(sums, threads);
  check(cudaFree(x)), check(cudaFree(w));
}

template <class T>
UNCHECKED void run_shifted(Kernel<T, T> kernel, int n, int rows, int shift) {
  constexpr int margin = 2 * widest_pack;
  const int pitch = (n / widest_pack + 1) * widest_pack + 2 * margin;
  T *both = upload<T>(rows * pitch, n), *w = upload<T>(n, n + 1);
  unsigned *sums = upload<unsigned>(threads, 0);
  launch(kernel, both + margin, w, both + margin + shift, sums, n, pitch);
  report(both, rows * pitch), report(sums, threads);
  check(cudaFree(w));
}

template <class In, class Out>
void sweep(int number, Kernel<In, Out> kernel, int n, int team) {
  std::printf("\n%d %d", number, n);
  std::fflush(stdout);
  const int rows = threads / team;
  for (int start = 0; start < widest_pack / int(sizeof(In)); ++start)
    run_apart(kernel, n, rows, start, start);
  run_apart(kernel, n, rows, 0, 1);
  run_apart(kernel, n, rows, 1, 0);
  // Any other shift would make the threads of a team race.
  if constexpr (std::is_same_v<In, Out>)
    for (int shift = -furthest_shift; shift <= furthest_shift; ++shift)
      if (shift % team == 0 && (shift == 0 || team > 1 || n % 16 == 3))
        run_shifted(kernel, n, rows, shift);
}

#endif
