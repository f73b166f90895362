// What nvcc makes of the helpers: no warnings, no local memory, and read-only
// loads of the intended width.
//
// RUN: nvcc -std=c++11 -O3 -arch=sm_90 -I %runtime -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -c %s -o %t.o
// RUN: nvcc -O3 -arch=sm_90 -I %runtime -ptx %s -o %t.ptx
// RUN: FileCheck %s --input-file %t.ptx
// RUN: ptxas -arch=sm_90 -v %t.ptx -o %t.cubin 2>&1 | FileCheck %s --check-prefix=FRAME --implicit-check-not='{{[1-9][0-9]*}} bytes stack'
// FRAME: 0 bytes stack frame

#include "cuahead.cuh"
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void

struct Particle {
  float mass;
  short kind;
  double charge;
};

// CHECK-LABEL: .entry strided(
// CHECK-NOT: ld.global.f32
// CHECK-COUNT-8: ld.global.nc.f32
// CHECK-NOT: ld.global.f32
KERNEL strided(const float *__restrict__ a, float *__restrict__ y, size_t n) {
  cuahead::prefetch<4>(
      cuahead::from<int>(threadIdx.x).below(n).by(blockDim.x),
      [&](int i) { return cuahead::values(a[i]); },
      [&](int i, float a_i) { y[i] = 2 * a_i; });
}

// CHECK-LABEL: .entry wide_floats(
// CHECK-NOT: ld.global.{{[fuv]}}
// CHECK-COUNT-8: ld.global.nc.v4.{{[fu]}}32
// CHECK-NOT: ld.global.{{[fuv]}}
KERNEL wide_floats(const float *__restrict__ a, const float *__restrict__ x,
                   float *__restrict__ y, int n) {
  const int row = threadIdx.x;
  float sum = 0;
  cuahead::prefetch<8>(
      cuahead::from(0).below(n),
      [&](int j) {
        return cuahead::values(cuahead::contiguous(&a[row * n + j]),
                               cuahead::contiguous(&x[j]));
      },
      [&](int j, float a_j, float x_j) { y[j] = sum += a_j * x_j; });
}

// CHECK-LABEL: .entry wide_bytes(
// CHECK: ld.global.nc.v4.u32
KERNEL wide_bytes(const unsigned char *__restrict__ text, unsigned *hash,
                  int n) {
  unsigned h = 0;
  cuahead::prefetch<16>(
      cuahead::resume(text).until(text + n),
      [&](const unsigned char *p) {
        return cuahead::values(cuahead::contiguous(p));
      },
      [&](const unsigned char *, unsigned char c) { h = h * 31 + c; });
  *hash = h;
}

// CHECK-LABEL: .entry wide_halves(
// CHECK: ld.global.nc.v4.u32
KERNEL wide_halves(const half *__restrict__ a, const double *__restrict__ b,
                   double *__restrict__ y, unsigned first, unsigned n) {
  double sum = 0;
  cuahead::prefetch<8>(
      cuahead::from(0u).below(n),
      [&](unsigned i) {
        return cuahead::values(cuahead::contiguous(&a[first + i]),
                               cuahead::contiguous(&b[i]));
      },
      [&](unsigned, half a_i, double b_i) { sum += __half2float(a_i) * b_i; });
  *y = sum;
}

__host__ __device__ float mixed(const half *h, const float4 *v,
                                const Particle *p, float *const *rows, int n,
                                int m) {
  float sum = 0;
  cuahead::prefetch<3>(
      cuahead::resume(n).countdown(),
      [&](int i) {
        return cuahead::values(i < m ? h[i] : cuahead::skipped(),
                               i < m ? v[i] : cuahead::skipped(),
                               i < m ? p[i] : cuahead::skipped(),
                               i < m ? rows[i] : cuahead::skipped());
      },
      [&](int i, half h_i, float4 v_i, Particle p_i, float *row) {
        if (i < m)
          sum += __half2float(h_i) + v_i.y + p_i.mass * p_i.kind + *row;
      });
  return sum + cuahead::prefetch_l2(p[0], p + 1).mass;
}

// CHECK-LABEL: .entry guarded(
KERNEL guarded(const half *h, const float4 *v, const Particle *p,
               float *const *rows, float *y, int n, int m) {
  *y = mixed(h, v, p, rows, n, m);
}

// CHECK-LABEL: .entry hinted(
// CHECK-NOT: ld.global.{{[fuv]}}
// CHECK: ld.global.nc
// CHECK: prefetch.global.L2
// CHECK-NOT: ld.global.{{[fuv]}}
KERNEL hinted(const float *__restrict__ a, float *__restrict__ y, int n,
              int step) {
  for (int i = threadIdx.x; i < n; i += step) {
    const int ahead = cuahead::from(i).below(n).by(step).ahead(4);
    y[i] = cuahead::prefetch_l2(a[i], &a[i + ahead * step]);
  }
}

// CHECK-LABEL: .entry hinted_last_member(
// CHECK: prefetch.global.L1
// CHECK: prefetch.global.L2
KERNEL hinted_last_member(const float4 *v, const char *c, float *y) {
  y[0] = cuahead::prefetch_l1(v[0], &v[64]).w;
  y[1] = cuahead::prefetch_l2(c[0], &c[64]);
}

// CHECK-LABEL: .entry array_read(
KERNEL array_read(const double *in, const int *pick, double *out) {
  double a[4];
  Particle p[3];
  for (int i = 0; i < 4; ++i)
    a[i] = in[threadIdx.x + 32 * i] * in[i];
  for (int i = 0; i < 3; ++i)
    p[i] = {float(a[i]), short(pick[i]), a[i + 1]};
  const Particle q = cuahead::get(p, pick[1]);
  *out = cuahead::get(a, pick[0]) + q.mass * q.kind + q.charge;
}

// CHECK-LABEL: .entry array_write(
KERNEL array_write(const int *in, int *out, float2 *pairs, int n) {
  int h[8] = {};
  float2 last[4] = {};
  for (int i = threadIdx.x; i < n; i += 32) {
    cuahead::at(h, in[i] & 7) += i;
    cuahead::at(h, in[i] >> 8) /= 3;
    cuahead::at(h, in[i] >> 16)++;
    cuahead::at(last, in[i] & 3) = pairs[i];
  }
  for (int b = 0; b < 8; ++b)
    out[b] = h[b];
  for (int b = 0; b < 4; ++b)
    pairs[b] = last[b];
}

// CHECK-LABEL: .entry vector_lane(
KERNEL vector_lane(const int *in, ushort4 *io, float4 *f, int n) {
  ushort4 v = io[threadIdx.x];
  const float4 w = f[threadIdx.x];
  for (int i = threadIdx.x; i < n; i += 32)
    cuahead::lane<unsigned short>(v, in[i] & 3) +=
        cuahead::get_lane<float>(w, in[i] >> 2);
  io[threadIdx.x] = v;
}

// CHECK-LABEL: .entry union_byte(
// CHECK-NOT: selp
// CHECK: shr.u32
// CHECK-NOT: selp
KERNEL union_byte(const unsigned *in, const int *pick, unsigned *out) {
  union {
    unsigned word;
    unsigned char bytes[4];
  } u;
  u.word = in[threadIdx.x];
  *out = cuahead::get(u.bytes, pick[threadIdx.x]);
}
