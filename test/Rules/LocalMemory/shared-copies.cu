// Parameters, tables and copies that are only read need no copy per thread.
//
// RUN: bash %S/Inputs/loses-frames.sh %s %t | FileCheck %s

struct Taps {
  double w[16];
  __device__ const double &operator[](int j) const { return w[j]; }
};
struct Cell {
  int id;
  Taps taps;
};
__device__ __noinline__ double tap(const Taps &taps, int j) { return taps.w[j]; }

// CHECK: void indexed(const __grid_constant__ Taps, const int *, double *);
// CHECK: void indexed(const __grid_constant__ Taps p, const int *in,
__global__ void indexed(Taps, const int *, double *);
__global__ void indexed(Taps p, const int *in, double *out) {
  *out = p.w[in[threadIdx.x]];
}

// CHECK: void by_reference(const __grid_constant__ Taps p, __grid_constant__ Taps const q,
__global__ void by_reference(const Taps p, Taps const q, int j, double *out) {
  *out = tap(p, j) + tap(q, j);
}

// CHECK: void by_method(const __grid_constant__ T p, const int *in,
template <class T> __global__ void by_method(T p, const int *in, double *out) {
  const auto &taps = p.taps;
  *out = taps[in[threadIdx.x]] + tap(taps, 0);
}
void launch(Cell cell, int *in, double *out) { by_method<<<1, 1>>>(cell, in, out); }

// CHECK-LABEL: void tables(
__global__ void tables(const int *in, int *out) {
  // CHECK-NEXT: {{^}}  static const signed char step[8] = {3,
  // CHECK-NEXT: {{^}}  static const short dx[] = {1, 0, -1, 7}, dy[] =
  // CHECK-NEXT: {{^}}  static constexpr char digits[] = "0123456789abcdef";
  const signed char step[8] = {3, -1, 4, -1, 5, -9, 2, 6};
  short dx[] = {1, 0, -1, 7}, dy[] = {0, 1, 9, -1};
  constexpr char digits[] = "0123456789abcdef";
  *out = step[in[0]] + dx[in[1]] * dy[in[2]] + digits[in[3]];
}

// CHECK-LABEL: void copies(
__global__ void copies(const Cell *cells, const int *in, double *out) {
  // CHECK-NEXT: const Cell &cell = cells[threadIdx.x];
  // CHECK-NEXT: const auto &taps = cells->taps;
  Cell cell = cells[threadIdx.x];
  const auto taps = cells->taps;
  *out = cell.taps.w[in[0]] + taps[in[1]];
}

__constant__ Taps presets[4];
// CHECK-LABEL: void constant_copy(
__global__ void constant_copy(const int *in, double *out) {
  // CHECK-NEXT: const Taps &taps(presets[in[0]]);
  Taps taps(presets[in[0]]);
  *out = taps.w[in[1]];
}

int main() {
  Cell *cells;
  int *in;
  double *out;
  cudaMalloc(&cells, 32 * sizeof(Cell));
  cudaMalloc(&in, 8);
  cudaMalloc(&out, 8);
  copies<<<1, 32>>>(cells, in, out);
}
