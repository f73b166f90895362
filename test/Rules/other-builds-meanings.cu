// Another build gives a name or a type in these kernels another meaning.
//
// RUN: rm -rf %t && mkdir %t && cp %s %t/kernels.cu
// RUN: cuahead fix %t --rules=restrict,prefetch,local-memory --prefetch-loops=all --prefetch-into=registers --assume-no-alias --no-verify --explain -- -arch=sm_90 | FileCheck %s
// RUN: nvcc -arch=sm_90 -DOTHER -ptx %t/kernels.cu -o %t/kernels.ptx
#include <cstdio>
#include <type_traits>

#ifdef OTHER
typedef short lane;
using input = float;
#define PACKED __attribute__((packed))
#define PARAMETER __constant__
#define FOLDED inline
#define AND &
__device__ int pitch = 32;
#else
typedef int lane;
using input = const float;
#define PACKED
#define PARAMETER constexpr
#define FOLDED constexpr
#define AND &&
const int pitch = 32;
#endif

__device__ int viewed(int j, int x) {
  // CHECK: [[@LINE+1]]:7: left alone: variable words: {{.*}} cannot be traced to one array or vector
  int words[4] = {};
  ((lane *)words)[j] = x;
  return words[0] + words[3];
}

__device__ float head(input *p) { return *p; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: the function uses a name or a type that another build may declare otherwise
__global__ void sink(float *in, float *out) { *out = head(in); }

__device__ float tail(float *p) { return p[1]; }
#ifdef OTHER
__device__ float (*readers[])(float *) = {tail};
#endif
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in' __restrict__
__global__ void addressed(float *in, float *out) { *out = tail(in); }

struct Triple { float at[3]; __device__ float operator[](int i) { return at[i]; } };
// CHECK: [[@LINE+3]]:{{.*}} rewrite: make 'cast' __restrict__
// CHECK: [[@LINE+2]]:{{.*}} rewrite: make 'indexed' __restrict__
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'plain' const __restrict__
__global__ void printed(float *cast, Triple *indexed, float *plain, float *out) {
#ifdef OTHER
  printf("%p", static_cast<void *>(cast));
#endif
  *out = *cast + indexed->at[0] + *plain;
#ifdef OTHER
  printf("%f %f", indexed[0][1], plain[0]);
#endif
}

#ifdef OTHER
#define IN_PLACE true
#define KEY_BYTES 2
#else
#define IN_PLACE false
#define KEY_BYTES 16
#endif
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: the function uses a name or a type that another build
__global__ void referred(float *in, float *out) {
  std::conditional_t<IN_PLACE, float &, float> x = *in;
  *out = ++x;
}

__device__ int keyed(int j, int x) {
  // CHECK: [[@LINE+1]]:{{.*}} rewrite: keep 'key' in registers
  alignas(4) unsigned char key[KEY_BYTES] = {};
  if (KEY_BYTES >= 4)
    ((unsigned *)key)[j] = x;
  return key[0] + key[1];
}

struct Row { float cell[16]; };
struct PACKED Tagged { char tag; Row row; };
#ifdef OTHER
#pragma pack(push, 1)
#endif
struct Marked { char mark; Row row; };
#ifdef OTHER
#pragma pack(pop)
#endif
__constant__ Tagged tagged[4];
__constant__ Marked marked[4];

__device__ float by_attribute(int j) {
  // CHECK: [[@LINE+1]]:7: left alone: variable row: the function uses a name or a type that another build
  Row row = tagged[j & 3].row;
  return row.cell[j & 15];
}

__device__ float by_pragma(int j) {
  // CHECK: [[@LINE+1]]:7: left alone: variable row: the function uses a name or a type that another build
  Row row = marked[j & 3].row;
  return row.cell[j & 15];
}

PARAMETER float gain = 1;
__device__ float by_variable(int j) {
  // CHECK: [[@LINE+1]]:15: left alone: variable gains: the function uses a name or a type that another build
  const float gains[] = {gain, 2, 3, 4};
  return gains[j];
}

__device__ FOLDED float inverse(int x) { return 1.f / x; }
__device__ float by_function(int j) {
  // CHECK: [[@LINE+1]]:15: rewrite: keep 'inverses' in registers by selecting
  const float inverses[] = {inverse(1), inverse(2), inverse(3), inverse(4)};
  return inverses[j];
}

__global__ void pitched(const float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: the function uses a name or a type that another build
  for (int i = 0; i < n; i++)
    s += a[i * pitch];
  *out = s;
}

__global__ void guarded(const float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: the preprocessor puts a statement together
  for (int i = 0; i < n; i++)
    s += i < n - 1 AND a[i * 32] > 0;
  *out = s;
}

#ifdef OTHER
__device__ void carry(float *p, int i) { p[i + 1] += p[i]; }
#define ORDER(i) ((i) % 4 * 4 + (i) / 4)
#define STEP 3 - 1
#define ROOT sqrtf(2.f)
__constant__ int Width;
struct Flags { int low : 4; int high; };
#else
#define carry(p, i) ((void)0)
#define ORDER(i) (i)
#define STEP 2
#define ROOT 1.414f
enum { Width = 8 };
struct Flags { int low; int high; };
#endif

__global__ void stubbed(float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: code that is not compiled here may change 'i'
  for (int i = 0; i < n; i++) {
    s += a[i];
    carry(a, i);
  }
  *out = s;
}

__global__ void permuted(const float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: rewrite: prefetch 'a[ORDER(i)]' into registers, {{[0-9]+}} iterations ahead [
  for (int i = 0; i < n; i++)
    s = 2 * s + a[ORDER(i)];
  *out = s;
}

__global__ void loose(const float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: the preprocessor puts a statement together
  for (int i = n; i > 0; i = i - STEP)
    s += a[i];
  *out = s;
}

__global__ void unrolled(const float *a, float *out, int n) {
  float s = 0;
#ifdef OTHER
#pragma unroll 4
#endif
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: the preprocessor puts a statement together
  for (int i = 0; i < n; i++)
    s += a[i];
  *out = s;
}

__device__ float by_call(int j) {
  // CHECK: [[@LINE+1]]:15: rewrite: keep 'roots' in registers by selecting
  const float roots[] = {0, 1, ROOT, 2};
  return roots[j];
}

__device__ int by_enumerator(int j) {
  // CHECK: [[@LINE+1]]:13: left alone: variable widths: the function uses a name or a type that another build
  const int widths[] = {0, 1, Width, 2};
  return widths[j];
}

__device__ int bit_field(int j) {
  // CHECK: [[@LINE+1]]:9: left alone: variable flags: the function uses a name or a type that another build
  Flags flags[2] = {};
  flags[j].low = 1;
  return flags[0].low;
}

#ifdef OTHER
#define LOG(...)
#else
#define LOG printf
#endif

__global__ void logged(const float *a, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: the preprocessor puts a statement together
  for (int i = 0; i < n; i++)
    LOG("%f", a[i]);
}

__device__ float logged_cursor(float x, int n) {
  // CHECK: [[@LINE+1]]:9: left alone: variable own: the preprocessor puts a statement together
  float own[4] = {x, 2, 3, 4}, *cursor = own;
  for (int i = 0; i < n; i++)
    LOG("%f", *cursor++);
  return own[0];
}

#ifdef OTHER
struct __attribute__((packed)) Edge { char kind; int to; };
typedef struct { int weight : 24; } Arc;
#else
struct Edge { char kind; int to; };
typedef struct { int weight; } Arc;
#endif
struct Graph { const Edge *edges; };

__global__ void packed_twin(Graph g, int *out) {
  // CHECK: [[@LINE+1]]:{{.*}}left alone: {{.*}}another build may
  out[threadIdx.x] = g.edges[threadIdx.x].to;
}

__global__ void bit_field_twin(const Arc *arcs, int *out, int n) {
  int s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: {{.*}}another build may
  for (int i = 0; i < n; i++)
    s += arcs[i].weight;
  *out = s;
}
