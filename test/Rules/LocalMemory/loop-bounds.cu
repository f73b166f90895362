// Loops of a run-time length over a small array, in several spellings.
//
// RUN: bash %S/Inputs/loses-frames.sh %s %t | FileCheck %s

#define MOST 6

// CHECK-LABEL: void counted(
__global__ void counted(const float *in, float *out, int n) {
  float a[8], s = 0;
  // CHECK:      {{^}}  #pragma unroll
  // CHECK-NEXT: {{^}}  for (int i = 0; i < 8; ++i) if (i < n) {
  for (int i = 0; i < n; ++i) {
    a[i] = in[32 * i];
    s += a[i];
  }
  // CHECK:      #pragma unroll
  // CHECK-NEXT: for (int i = 0; i < 8; i += 1) if (n > i)
  for (int i = 0; n > i; i += 1)
    out[32 * i] = a[i] / s;
}

// Two arrays share the loops; the shorter one bounds them, by its own name.
// CHECK-LABEL: void two_arrays(
__global__ void two_arrays(const double *in, double *out, unsigned n) {
  double a[8], b[MOST], s = 0;
  unsigned i;
  // CHECK: for (i = 0; i != n && i < MOST; i++)
  for (i = 0; i != n; i++)
    s += (a[i] = in[i]) * (b[i] = in[i + n]);
  // CHECK:      #pragma unroll
  // CHECK-NEXT: while (i < n && i < MOST) {
  i = 0;
  while (i < n) {
    out[i] = a[i] * s + *(b + i);
    ++i;
  }
}

// CHECK-LABEL: void instances(
template <class T, int N> __global__ void instances(const T *in, T *out, int n) {
  T a[N];
  for (int i = 0; i < N; ++i)
    a[i] = in[32 * i];
  // CHECK:      a[i] = in[32 * i];
  // CHECK-NEXT: #pragma unroll
  // CHECK-NEXT: for (int i = 1; (i < n || n < 0) && i < N; ++i)
#pragma unroll
  for (int i = 1; i < n || n < 0; ++i)
    out[i] = a[i] - a[i - 1];
}
template __global__ void instances<double, 4>(const double *, double *, int);
template __global__ void instances<long, 12>(const long *, long *, int);

// CHECK-LABEL: void rows(
__global__ void rows(const double *in, double *out, int n) {
  double a[4][3];
  // CHECK: for (int i = 0; i < 4; ++i) if (i < n)
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < 3; ++k)
      a[i][k] = in[i * n + k];
  // CHECK:      if (n > 1){{$}}
  // CHECK-NEXT: #pragma unroll
  // CHECK-NEXT: for (int i = 0; i < n && i < 4; ++i) out[i] = a[i][0] * a[i][2];
  if (n > 1) for (int i = 0; i < n; ++i) out[i] = a[i][0] * a[i][2];
}

// A guard would run on after the bound has dropped, or take the `else`.
// CHECK-LABEL: void no_guard(
__global__ void no_guard(const double *in, double *out, int n, int m) {
  double a[8] = {};
  // CHECK: for (int i = 0; i < n && i < 8; ++i)
  for (int i = 0; i < n; ++i)
    n -= (a[i] = in[i]) < 0;
  if (m)
    // CHECK: for (int i = 0; i < m && i < 8; ++i)
    for (int i = 0; i < m; ++i)
      out[i] = a[i];
  else
    out[0] = a[0];
}

// CHECK-LABEL: void walk(
__global__ void walk(const double2 *in, double *out, int n) {
  double2 a[4];
  for (int i = 0; i < 4; ++i)
    a[i] = in[threadIdx.x + 32 * i];
  const double2 *p = a;
  double s = 0;
  // CHECK:      for (int i = 0; i < n && i < 4; ++i) {
  // CHECK-NEXT:   double2 f = *p++;
  for (int i = 0; i < n; ++i) {
    double2 f = *p++;
    s += f.x * f.y;
  }
  out[threadIdx.x] = s;
}

// CHECK-LABEL: void walk_over_lanes(
__global__ void walk_over_lanes(const ushort4 *in, unsigned short *out, int n) {
  ushort4 v = in[threadIdx.x];
  unsigned short *p = &v.x;
  // CHECK: for (int i = 0; i < n && i < 4; ++i, ++p)
  for (int i = 0; i < n; ++i, ++p)
    out[i] = *p;
}

// CHECK-LABEL: void heavy(
__global__ void heavy(const float *in, float *out, int n) {
  float acc[32] = {};
  // CHECK:      for (int r = 0; r < n; ++r)
  // CHECK-NEXT: {{^}}    #pragma unroll
  // CHECK-NEXT: {{^}}    for (int i = 0; i < 32; ++i)
  for (int r = 0; r < n; ++r)
    for (int i = 0; i < 32; ++i)
      acc[i] += powf(in[r * 32 + threadIdx.x], in[i]) / erfcf(in[i + r]);
  // nvcc unrolls this one unasked.
  // CHECK-NOT: #pragma
  for (int i = 0; i < 32; ++i)
    out[32 * i] = acc[i];
}

struct Header {
  unsigned char tag[4];
  unsigned length;
};

// The first member's address is that of the whole struct.
// CHECK-LABEL: void first_member(
__global__ void first_member(const Header *in, unsigned *out, int n) {
  Header h = *in;
  h.length += n;
  unsigned s = 0;
  // CHECK: i < int(sizeof(h) / sizeof(unsigned char))
  for (int i = 0; i < n; i++)
    s = 31 * s + ((unsigned char *)&h.tag)[i];
  *out = s;
}

// The first test sees the largest unsigned number, so selects serve instead.
// CHECK-LABEL: void empty_stack(
__global__ void empty_stack(const float *in, float *out, int n) {
  float a[4] = {};
  unsigned top = ~0u;
  // CHECK: while (n-- > 0) {
  while (n-- > 0) {
    ++top;
    a[top] = in[n];
  }
  *out = a[0] + a[1] + a[2] + a[3];
}

// A long array may be far from full. Its bound is in memory that the loop does not write.
// CHECK-LABEL: void ends_early(
__global__ void ends_early(const double *in, const int *count, double *out) {
  double a[17];
  // CHECK: for (int i = 0; i < 17 && (i % 4 || i < *count); ++i) if (i < *count)
  for (int i = 0; i < *count; ++i)
    a[i] = in[32 * i];
  // CHECK: for (int i = 0; i < *count && i < 17; ++i)
  for (int i = 0; i < *count; ++i)
    out[32 * i] = a[i];
}
