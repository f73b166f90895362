// Classes that wrap an array.
//
// RUN: bash %S/Inputs/loses-frames.sh %s %t --expt-relaxed-constexpr | FileCheck %s

#include <array>
#include <cuda/std/array>

// CHECK-LABEL: void standard(
__global__ void standard(const double *in, double *out, int j, int n) {
  cuda::std::array<double, 4> bins{};
  // CHECK: cuahead::at(bins, j) += in[0];
  bins[j] += in[0];
  std::array<double, 6> row;
  // CHECK: for (int i = 0; i < 6; ++i) if (i < n)
  for (int i = 0; i < n; ++i)
    row[i] = in[32 * i];
  for (double each : bins)
    *out += each;
  // CHECK: out[1] = cuahead::get(row, j);
  out[1] = row[j];
}

template <class T, int N> class Vector {
  T items[N];

public:
  __device__ T &operator[](int i) { return items[i]; }
  __device__ T operator[](int i) const { return items[i]; }
};

__device__ Vector<double, 4> unit(int axis) {
  Vector<double, 4> made = {};
  // CHECK: cuahead::at(made, axis) = 1;
  made[axis] = 1;
  return made;
}

// CHECK-LABEL: void returned(
__global__ void returned(double *out, int axis, int j) {
  const Vector<double, 4> direction = unit(axis);
  // CHECK: *out = cuahead::get(direction, j);
  *out = direction[j];
}

struct Point {
  double x, y, z;
  __device__ double &operator[](unsigned i) { return (&x)[i]; }
};

struct Counted {
  int count;
  double items[4];
  __device__ double &item(int i) { return items[i]; }
};

// CHECK-LABEL: void others(
__global__ void others(const Point *in, double *out, int j) {
  Point p = *in;
  // CHECK: cuahead::at(p, j) *= 2;
  p[j] *= 2;
  Counted c = {};
  // CHECK: cuahead::at(c.items, j) = p.x;
  c.item(j) = p.x;
  *out = p.y + c.item(2);
}
