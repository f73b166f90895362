// An edit must suit every build of the text, and not only the one that was compiled.
//
// DEFINE: %{options} = --rules=restrict,prefetch,local-memory,post-increment --prefetch-loops=all --prefetch-into=registers --no-verify --explain
// RUN: rm -rf %t && mkdir %t && cp %s %t/kernels.cu
// RUN: cuahead fix %t %{options} --assume-no-alias -- -arch=sm_90 | FileCheck %s
// RUN: cuahead fix %s --rules=prefetch --prefetch-loops=all --prefetch-into=l2 --no-verify --diff | FileCheck %s --check-prefix=HINT
// RUN: grep -v TEXT %t/kernels.cu | FileCheck %s --check-prefix=TEXT
// RUN: nvcc -arch=sm_90 -DOTHER -Werror all-warnings -ptx %t/kernels.cu -o %t/kernels.ptx

#include <cuda_fp16.h>

#ifdef OTHER
#define HALO + 1
#define IF_ACTIVE if (n)
#define WEIGHT(i) 1.0f
#define WIDTH width
#define RESTRICT __restrict__
#define LIMIT 1e3
#define TABLE __device__
typedef __half Real;
typedef bool Flag;
struct Point { int id, x, y, z; };
struct Row { int *w; };
#else
#define HALO
#define IF_ACTIVE
#define WEIGHT(i) w[i]
#define WIDTH 8
#define RESTRICT
#define LIMIT 1000
#define TABLE __constant__
typedef float Real;
typedef int Flag;
struct Point { int x, y, z; };
struct Row { int w[4]; };
#endif

__device__ int empty_macro(const int *p, int n) {
  // CHECK: [[@LINE+1]]:7: left alone: variable a: the preprocessor puts a statement together here
  int a[8] = {n, 1, 2}, s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: the preprocessor puts a statement together here
  for (int i = 0; i < n HALO; ++i) s += p[i];
  return s + a[n HALO];
}

__device__ int directive_in_a_size(const int *p, int n) {
  // CHECK: [[@LINE+1]]:7: left alone: variable a: the preprocessor puts a statement together here
  int a[4
#ifndef OTHER
        - 1
#endif
  ] = {};
  for (int i = 0; i < n; ++i) a[i] = i;
  return a[0] + a[2];
}

__device__ int dangling_else(int n) {
  // CHECK: [[@LINE+1]]:7: left alone: variable a: the preprocessor puts a statement together here
  int a[4] = {};
#ifdef OTHER
  if (n > 1)
#endif
    for (int i = 0; i < n; ++i) a[i] = i;
#ifdef OTHER
  else
    return 0;
#endif
  return a[0] + a[3];
}

__device__ float governed(const float4 *p, int n) {
  float4 f = {};
  // CHECK: [[@LINE+1]]:{{.*}} left alone: increment: the preprocessor puts a statement together here
  IF_ACTIVE f = *p++;
  return f.x + p->x;
}

__device__ float whole_statements(const float4 *p) {
  float4 f;
#ifdef OTHER
  if (threadIdx.x) return 0;
#endif
  // CHECK: [[@LINE+1]]:{{.*}} rewrite: split '*p++'
  f = *p++;
  return f.x + p->x;
}

__device__ int other_members(int n) {
  // CHECK: [[@LINE+1]]:9: left alone: variable v: '(&v.x)[n]' cannot be traced
  Point v = {n, 2, 3};
  // CHECK: [[@LINE+1]]:7: left alone: variable r: 'r.w[i]' may be of another type in another build
  Row r = {};
  for (int i = 0; i < n; ++i) r.w[i] = i;
  return (&v.x)[n] + r.w[0];
}

__device__ float tables(int width, int j) {
  const int w = WIDTH;
  // CHECK: [[@LINE+1]]:13: rewrite: keep 'offsets' in registers by selecting
  const int offsets[] = {-w, -1, 1, w};
  // CHECK: [[@LINE+1]]:14: rewrite: keep 'scales' in registers by selecting
  const Real scales[] = {1.f, 5.f, 2.f, 7.f};
  return offsets[j] * float(scales[j]);
}

__device__ float weights(const float *w, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: {{.*}} it is written inside a macro
  for (int i = 0; i < n; ++i) s += WEIGHT(i);
  return s;
}

static __device__ float first(float *p) { return *p; }
#ifdef OTHER
__device__ float first(const float *p) { return __ldg(p); }
#endif
// CHECK: [[@LINE+1]]:{{.*}} 'out' not made __restrict__: {{.*}} a build that binds it to another function
__global__ void overloaded(float *in, float *out) { *out = first(in); }

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: a macro chooses its qualifiers
__global__ void qualified(const float *RESTRICT in, float *out) { *out = *in; }

struct View { Flag *mask; int *out; };
// CHECK: [[@LINE+1]]:{{.*}} rewrite: load through 'v.mask'
__global__ void flags(View v) { v.out[0] = 1, v.out[1] = v.mask[threadIdx.x]; }

__global__ void floating_bound(const float *a, float *out) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: rewrite: prefetch 'a[i]'
  for (int i = 0; i < LIMIT; ++i) s += a[i];
  *out = s;
}

struct Taps { float w[64]; };
TABLE Taps taps[4];
__global__ void maybe_constant(float *out, int j) {
  // CHECK: [[@LINE+1]]:8: left alone: variable own: it may not be global memory
  Taps own = taps[1];
  *out = own.w[j];
}

#ifdef OTHER
__global__ void declared_again(Taps given, float *out, int j);
#endif
// CHECK: [[@LINE+1]]:{{.*}} left alone: variable given: an inactive #if branch may declare the kernel again
__global__ void declared_again(Taps given, float *out, int j) { *out = given.w[j]; }

__host__ __device__ constexpr int at_compile_time(const int *p, int n) {
  // CHECK: [[@LINE+1]]:7: left alone: variable a: 'a[n]' is in a constexpr function
  int a[3] = {n, 1, 2}, s = a[n];
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: its function is constexpr
  for (int i = 0; i < n; ++i) s += p[i];
  return s;
}

__device__ int warp_table(int j) {
  const int half = warpSize / 2;
  // CHECK: [[@LINE+1]]:13: rewrite: keep 'sizes' in registers by selecting
  const int sizes[] = {half, 2, 9};
  return sizes[j];
}

struct Wrapped {
  float x;
  Wrapped() = default;
  template <class T> __device__ Wrapped(T x) : x(x) {}
};
__global__ void converts(const Wrapped *a, float *out, int n, int m) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: rewrite: load 'a[i]' for
  for (int i = 0; i < n; ++i)
    if (i < m) s += Wrapped(a[i]).x;
  *out = s;
}

__global__ void narrowed(const float *a, const int *index, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    Flag slot = i;
    // HINT: &a[index[static_cast<Flag>(
    s += a[index[slot]];
  }
  *out = s;
}

#ifdef OTHER
#define SPECIFIER constexpr
#define SPACE __constant__
#define CALLERS __host__ __device__
__device__ int width;
#else
#define SPECIFIER inline
#define SPACE __device__
#define CALLERS __device__
constexpr int width = 8;
#endif

__device__ SPECIFIER int maybe_constexpr(int j) {
  // CHECK: [[@LINE+1]]:13: left alone: variable digits: a constexpr function cannot hold a static table
  const int digits[] = {3, 1, 4, 1};
  return digits[j];
}

__device__ int maybe_variable(int j) {
  // CHECK: [[@LINE+1]]:13: left alone: variable steps: the function uses a name or a type that another build
  const int steps[] = {-width, -1, 1, width};
  return steps[j];
}

// TEXT: return cuahead::read_only(v.out[j]);
static CALLERS int maybe_host(View v, int j) { return v.out[j]; }
__global__ void callers(View v, int *out, int j) { *out = maybe_host(v, j); }
SPACE int weights_anywhere[64];
// TEXT: *out = weights_anywhere[j];
__global__ void spaces(int *out, int j) { *out = weights_anywhere[j]; }

#ifdef OTHER
__device__ int visit(int &at) { return at++; }
#define SHARED_IF_OTHER __shared__
#else
__device__ int visit(int at) { return at; }
#define SHARED_IF_OTHER
#endif

__global__ void counter_by_reference(const float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched:
  for (int i = 0; i < n; i++)
    s += a[i] * visit(i);
  *out = s;
}

__global__ void maybe_shared(int *out, int j) {
  // CHECK: [[@LINE+1]]:{{.*}} left alone: variable slots: {{.*}}another build may
  SHARED_IF_OTHER int slots[4];
  slots[0] = slots[1] = slots[2] = slots[3] = j;
  slots[j & 3] = 1;
  *out = slots[1];
}

#ifndef JITTER
#define JITTER 0
#endif

// TEXT-LABEL: void jittered(
// TEXT-NOT: contiguous
// TEXT: cuahead::values(a[i + (JITTER ? shift[i] : 0)])
// TEXT-NOT: contiguous
// TEXT: cuahead::values(a[i + moved])
// TEXT-NOT: contiguous
// TEXT: cuahead::values(a[i + JITTER * i * (n - 1 - i)])
// TEXT: cuahead::contiguous(&a[i + JITTER])
__global__ void jittered(const float *a, const int *shift, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; i++)
    s += a[i + (JITTER ? shift[i] : 0)];
  for (int i = 0; i < n; i++) {
    const int moved = JITTER && i % 4 == 1;
    s += a[i + moved];
  }
  for (int i = 0; i < n; i++)
    s += a[i + JITTER * i * (n - 1 - i)];
  for (int i = 0; i < n; i++)
    s += a[i + JITTER];
  *out = s;
}
