// Each kernel reads what it writes, by a route that is easy to overlook.
//
// RUN: not cuahead check %s --prefetch-into=registers --prefetch-loops=all --no-verify --explain -- \
// RUN:   -arch=sm_90a -isystem %S/Inputs/system -Xcompiler -fopenmp | FileCheck %s

#include <cstdint>
#include <cstdio>
#include <cuda/annotated_ptr>
#include <cuda/pipeline>
#include <library.cuh>
#include <thrust/device_vector.h>

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: this launch may pass the same buffer
static __global__ void through_asm(float *in, float *out, int n) {
  asm volatile("prefetch.global.L2 [%0];" : "+l"(out));
  // CHECK: [[@LINE+1]]:3: rewrite: {{.*}} after a test for overlap
  for (int i = 1; i < n; ++i) out[i] = in[i - 1] + 1;
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'out' not made __restrict__: this launch may pass the same buffer
static __global__ void printed(char *out, char *text) {
  out[0] = 'a';
  printf("%s", text);
  out[0] = 'b';
}

static __global__ void named_like_libc(unsigned *state, unsigned *out, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'state' is written here
  for (int i = 0; i < n; ++i) out[i] = state[i], random(&state[i + 1]);
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: this launch may pass the same buffer
static __global__ void skipped_in_library(float *in, float *out, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} this launch may pass the same buffer
  for (int i = 1; i < n; ++i) fast_store(out + i, in[i - 1] + 1);
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: this launch may pass the same buffer
static __global__ void after_failure(float *in, float *out) { out[1] = in[0], out[0] = in[1]; }
static void failed_allocation() {
  float *a = fresh(), *out = a;
  if (cudaMalloc(&out, 1ull << 50) != cudaSuccess) puts("working in place");
  after_failure<<<1, 1>>>(a, out);
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: this launch may pass the same buffer
static __global__ void in_pragma(float *in, float *out) { out[1] = in[0], out[0] = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: this launch may pass the same buffer
static __global__ void in_macro(float *in, float *out) { out[1] = in[0], out[0] = in[1]; }
#define EACH_THREAD _Pragma("omp parallel num_threads(2)") _Pragma("omp critical")
static void parallel_regions() {
  float *a = fresh(), *first = fresh(), *second = fresh();
#pragma omp parallel num_threads(2)
#pragma omp critical
  {
    in_pragma<<<1, 1>>>(a, first);
    first = a;
  }
  EACH_THREAD {
    in_macro<<<1, 1>>>(a, second);
    second = a;
  }
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: {{.*}} may overlap a pointer of unknown origin
static __global__ void from_integers(float *in, const uintptr_t *table) { *(float *)table[0] = in[1], *(float *)table[0] += in[0]; }
static void address_table() {
  float *a = fresh();
  thrust::device_vector<uintptr_t> table(1);
  table[0] = (uintptr_t)a;
  from_integers<<<1, 1>>>(a, thrust::raw_pointer_cast(table.data()));
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: {{.*}} may overlap a pointer of unknown origin
static __global__ void from_second_row(float *in, float **table) { *table[2] = in[1], *table[2] += in[0]; }
static void copy_past_a_row(float **table) {
  float *a = fresh(), *b = fresh(), *rows[2][2] = {{b, b}, {a, a}};
  cudaMemcpy(table, rows[0], sizeof rows, cudaMemcpyHostToDevice);
  from_second_row<<<1, 1>>>(a, table);
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: {{.*}} may overlap a pointer of unknown origin
static __global__ void replayed(float *in, float **table) { *table[0] = in[1], *table[0] += in[0]; }
static void captured_copy(float **table, cudaStream_t stream) {
  float *a = fresh(), **staging = (float **)malloc(4096);
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(table, staging, 8, cudaMemcpyHostToDevice, stream);
  replayed<<<1, 1, 0, stream>>>(a, table);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  staging[0] = a;
  cudaGraphLaunch(ready, stream);
}

static __device__ void in_table(const float *in, float *out, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} a variable's initialiser may hold the address of 'in_table'
  for (int i = 0; i < n; ++i) out[i * i + 1] = in[i] + 1;
}
__device__ void (*operations[])(const float *, float *, int) = {in_table};
static __global__ void directly(const float *in, float *out, int n) { in_table(in, out, n); }
static __global__ void by_table(float *a, int n) { operations[0](a, a, n); }

struct Node {
  const Node *next;
  const float *data;
};
static __device__ const float *last(const Node *node) { return node->next ? last(node->next) : node->data; }
static __global__ void own_array(Node *stored, float *out, int n) {
  float first[256] = {}, second[256] = {};
  stored[threadIdx.x].data = first;
  const float *p = stored[threadIdx.x].data;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} may point to a local variable whose address is stored
  for (int i = 0; i < n; ++i) first[i + 1] = p[i] + 1;
  Node tail{nullptr, second}, head{&tail, nullptr};
  const float *q = last(&head);
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} may point to a local variable whose address is stored
  for (int i = 0; i < n; ++i) second[i + 1] = q[i] + 1;
  *out = first[n] + second[n];
}

static __device__ void in_functor(const float *in, float *out, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} a pointer of unknown origin is written here
  for (int i = 0; i < n; ++i) out[i * i + 1] = in[i] + 1;
}
static __global__ void without_functor(const float *in, float *out, int n) { in_functor(in, out, n); }
struct InPlace {
  float *p;
  __device__ void operator()() const { in_functor(p, p, 500); }
};

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: this launch may pass the same buffer
static __global__ void asm_loads_pointer(float *in, float *out) {
  float *table[2] = {out, out + 1};
  asm volatile("{ .reg .u64 t; ld.u64 t, [%0]; st.f32 [t], %1; }" ::"l"(&table[threadIdx.x]), "f"(in[0]));
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: cuahead cannot tell the effects of inline asm
extern "C" __global__ void by_symbol(float *in) {
  float *p;
  asm volatile("ld.param.u64 %0, [by_symbol_param_0];" : "=l"(p));
  *p = *in + 1;
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: {{.*}} may overlap a pointer of unknown origin
static __global__ void annotated(float *in, float **table) {
  using Pointer = cuda::annotated_ptr<float, cuda::access_property::global>;
  auto pipe = cuda::make_pipeline();
  cuda::memcpy_async(Pointer(table[0]), Pointer(table[1]), int(in[0]), pipe);
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'in' not made __restrict__: {{.*}} cannot be traced
static __global__ void from_handles(float *in, float *out) { out[1] = in[0], out[0] = in[1]; }
static void tables_of_pointers(float **table) {
  float *a = fresh();
  cudaMemcpy(table, &a, sizeof a, cudaMemcpyHostToDevice);
  annotated<<<1, 1>>>(a, table);
  thrust::device_ptr<thrust::device_ptr<float>> handles((thrust::device_ptr<float> *)table);
  thrust::device_ptr<float> first = handles[0];
  from_handles<<<1, 1>>>(a, first.get());
}

// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in' const __restrict__
static __global__ void apart(float *in, float *out) { out[1] = in[0], out[0] = in[1]; }

int main(int n, char **) {
  float *a = fresh(), *b = fresh();
  through_asm<<<1, 1>>>(a, a, n);
  printed<<<1, 1>>>((char *)a, (char *)a);
  named_like_libc<<<1, 1>>>((unsigned *)a, (unsigned *)b, n);
  skipped_in_library<<<1, 1>>>(a, a, n);
  failed_allocation();
  parallel_regions();
  address_table();
  copy_past_a_row((float **)fresh());
  captured_copy((float **)fresh(), 0);
  directly<<<1, 1>>>(a, b, n);
  by_table<<<1, 1>>>(a, n);
  own_array<<<1, 1>>>((Node *)fresh(), fresh(), n);
  without_functor<<<1, 1>>>(a, b, n);
  run_on_device(InPlace{fresh()});
  asm_loads_pointer<<<1, 1>>>(a, a);
  by_symbol<<<1, 1>>>(a);
  tables_of_pointers((float **)fresh());
  apart<<<1, 1>>>(fresh(), fresh());
}
