// Small arrays, lanes and union bytes at a run-time index.
//
// RUN: bash %S/Inputs/loses-frames.sh %s %t | FileCheck %s

// CHECK: #include "cuahead.cuh"
#include <cassert>

// CHECK-LABEL: void reads(
__global__ void reads(const double *in, const int *pick, double *out) {
  double a[4];
  // CHECK: a[i] = in[32 * i] * in[i];
  for (int i = 0; i < 4; ++i)
    a[i] = in[32 * i] * in[i];
  // CHECK-NEXT: out[0] = cuahead::get(a, pick[0]);
  // CHECK-NEXT: out[1] = cuahead::get(a, pick[1] - 1) + a[2];
  // CHECK-NEXT: out[2] = cuahead::get(a, int(cuahead::get(a, pick[2])));
  out[0] = a[pick[0]];
  out[1] = *(a + pick[1] - 1) + a[2];
  out[2] = a[int(a[pick[2]])];
}

// CHECK-LABEL: void histogram(
__global__ void histogram(const int *in, int *out, int n) {
  int bins[8] = {};
  // CHECK:      cuahead::at(bins, in[i] & 7) += i;
  // CHECK-NEXT: out[cuahead::at(bins, i % 8)++] = i;
  for (int i = threadIdx.x; i < n; i += 32) {
    bins[in[i] & 7] += i;
    out[bins[i % 8]++] = i;
  }
}

// CHECK-LABEL: void members(
__global__ void members(const int *in, double2 *out, int n) {
  double2 sums[3] = {};
  // CHECK: cuahead::at(sums, in[i], &double2::y) += cuahead::get(sums, i % 3).x + i;
  for (int i = 0; i < n; ++i)
    sums[in[i]].y += sums[i % 3].x + i;
  // CHECK: *out = cuahead::get(sums, n % 3);
  *out = sums[n % 3];
}

// CHECK-LABEL: void matrix(
__global__ void matrix(const int *in, int *out, int n) {
  int m[2][3] = {};
  // CHECK: cuahead::at(m, i & 1, in[i]) ^= i;
  for (int i = 0; i < n; ++i)
    m[i & 1][in[i]] ^= i;
  // The last subscript may run on into the second row.
  // CHECK: *out = cuahead::get(m[1], *in) + cuahead::get_lane<decltype(m[0][0])>(m, n);
  *out = m[1][*in] + m[0][n];
}

// CHECK-LABEL: void lanes(
__global__ void lanes(const int *in, ushort4 *io, int n) {
  ushort4 v = io[threadIdx.x];
  // CHECK:      ushort4 v =
  // CHECK-NEXT: for (
  // CHECK-NEXT:   cuahead::lane<unsigned short>(v, in[i] & 3) += i;
  // CHECK-NEXT:   cuahead::lane<unsigned short>(v, 1 + i % 3) = cuahead::get_lane<unsigned char>(v, in[i]);
  // CHECK-NEXT:   cuahead::lane<unsigned short>(v, i & 3)--;
  unsigned short *each = reinterpret_cast<unsigned short *>(&v);
  for (int i = threadIdx.x; i < n; i += 32) {
    (&v.x)[in[i] & 3] += i;
    (&v.y)[i % 3] = ((unsigned char *)&v)[in[i]];
    each[i & 3]--;
  }
  io[threadIdx.x] = v;
}

// CHECK-LABEL: void any_lanes(
template <class V> __global__ void any_lanes(const int *in, V *io) {
  V v = io[threadIdx.x];
  // CHECK: cuahead::lane<decltype(v.x)>(v, *in) = 0;
  (&v.x)[*in] = 0;
  io[threadIdx.x] = v;
}
template __global__ void any_lanes(const int *, uchar4 *);
template __global__ void any_lanes(const int *, short4 *);

// CHECK-LABEL: void union_bytes(
__global__ void union_bytes(const unsigned *in, unsigned *out) {
  union {
    unsigned word;
    unsigned char bytes[4];
    unsigned short halves[2];
  } u;
  u.word = in[0];
  // CHECK:      cuahead::lane<decltype(u.halves[0])>(u.halves, in[1]) = 7;
  // CHECK-NEXT: *out = cuahead::get(u.bytes, in[2]);
  u.halves[in[1]] = 7;
  *out = u.bytes[in[2]];
}

// A skipped iteration lets the loop outrun the array, so it gets no bound.
// CHECK-LABEL: void guarded(
__global__ void guarded(const double *in, double *out, int n) {
  double a[4] = {};
  // CHECK:      for (int i = 0; i < n; ++i)
  // CHECK-NEXT:   if (in[i] > 0)
  // CHECK-NEXT:     cuahead::at(a, i) = in[i];
  for (int i = 0; i < n; ++i)
    if (in[i] > 0)
      a[i] = in[i];
  *out = a[0] * a[1] + a[2] * a[3];
}

// CHECK-LABEL: void cursors(
__global__ void cursors(const double *in, double *out, int n) {
  double stack[4] = {};
  // CHECK:      int top = 0, end = n;
  // CHECK-NEXT: for (int i = 0; top != end; ++i)
  // CHECK-NEXT:   if (in[i] > 0)
  // CHECK-NEXT:     cuahead::at(stack, top++) = in[i];
  // CHECK-NEXT: out[0] = ptrdiff_t(top);
  // CHECK-NEXT: while (top > 0)
  // CHECK-NEXT:   *++out = cuahead::get(stack, --top);
  double *top = stack, *end = &stack[n];
  for (int i = 0; top != end; ++i)
    if (in[i] > 0)
      *top++ = in[i];
  out[0] = top - stack;
  while (top > stack)
    *++out = *--top;
}

// Unrolling fixes `k` inside the inner loop, but not after it.
// CHECK-LABEL: void smallest(
__global__ void smallest(const float *in, float *out, int n) {
  float best[8] = {};
  for (int r = 0; r < n; ++r) {
    int k = 7;
    // CHECK:      best[k] = best[k - 1];
    // CHECK-NEXT: cuahead::at(best, k) = in[r];
    for (; k > 0 && best[k - 1] > in[r]; --k)
      best[k] = best[k - 1];
    best[k] = in[r];
  }
  for (int i = 0; i < 8; ++i)
    out[i] = best[i];
}

// A bound would turn the failed assertion into a silent stop.
// CHECK-LABEL: void asserted(
__global__ void asserted(const double *in, double *out, int n) {
  double a[4] = {};
  // CHECK: for (int i = 0; i < n; ++i) {
  for (int i = 0; i < n; ++i) {
    assert(i < 4);
    a[i] = in[i];
  }
  *out = a[0] + a[3];
}

struct Required {
  bool holds;
  __device__ ~Required() { if (!holds) __trap(); }
};
// CHECK-LABEL: void destroyed(
__global__ void destroyed(const double *in, double *out, int n) {
  double a[4] = {};
  // CHECK: for (int i = 0; i < n; ++i) {
  for (int i = 0; i < n; ++i) {
    { Required inside{i < 4}; }
    a[i] = in[i];
  }
  *out = a[0] + a[3];
}

// A parameter that is written cannot be a grid constant.
struct Four {
  double w[4];
};
// CHECK-LABEL: void written_parameter(Four p,
__global__ void written_parameter(Four p, const int *in, Four *out) {
  // CHECK: cuahead::at(p.w, *in) = 0;
  p.w[*in] = 0;
  *out = p;
}
