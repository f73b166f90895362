// RUN: rm -rf %t && mkdir %t && grep -v '^//' %s > %t/k.cu
// DEFINE: %{flags} = -O3 -arch=sm_90 -std=c++17
// RUN: cuahead fix %t --format=json -- %{flags} > %t.json
// RUN: jsonschema -i %t.json %source/docs/report.schema.json
// RUN: FileCheck %s < %t/k.cu
// RUN: nvcc %{flags} -Werror all-warnings -Xcompiler=-Wall,-Wshadow,-Werror -c %t/k.cu -o %t/k.o --keep --keep-dir %t
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=.local < %t/k.ptx
// RUN: cuahead check %t/k.cu --prefetch-loops=all -- %{flags}
// RUN: %python -c 'import json; print([f["coarsen"] for f in json.load(open("%t.json"))["findings"] if "coarsen" in f][0])' \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON: {'factor': 8, 'form': 'packs'}

#include <cub/block/block_reduce.cuh>
#include <cuda_fp16.h>

// CHECK:      {{^}}static __device__ __forceinline__ void add_thread(
// CHECK-NEXT:   int i, cuahead::Elements<const half> a, cuahead::Elements<const half> b,
// CHECK-NEXT:   cuahead::Elements<half> y, int n) {
// CHECK-NEXT:   if (i < n)
// CHECK-NEXT:     y[i] = a[i] + b[i];
// CHECK-NEXT: }
// CHECK-EMPTY:
// CHECK-NEXT: __global__ void add(const half *a, const half *b, half *y, int n) {
// CHECK-NEXT:   add_thread(blockIdx.x * blockDim.x + threadIdx.x, a, b, y, n);
// CHECK:      __global__ void add_coarse(
// CHECK:        auto y_pack = cuahead::writes(y);
// CHECK-NEXT:   coarse.run_below(n, [&](int i) {
// CHECK-NEXT:     add_thread(i, a_pack, b_pack, y_pack, n);
// CHECK-NEXT:   }, a_pack, b_pack, y_pack);
// PTX-LABEL: .entry _Z3addPK6__halfS1_PS_i(
// PTX-NOT:   .v4
// PTX-LABEL: .entry _Z10add_coarse
// PTX-COUNT-2: ld.global.v4
// PTX: st.global.v4
__global__ void add(const half *a, const half *b, half *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;

  if (i < n)
    y[i] = a[i] + b[i];
}

// A view that is read after a store comes after it.
// CHECK-LABEL: void both_coarse(
// CHECK:      cuahead::updates(y);
// CHECK-NEXT: cuahead::writes(z);
// CHECK-NEXT: cuahead::reads(x);
// CHECK-NEXT: coarse.run_below(rows * columns,
__global__ void both(const float *x, float *y, float *z, int rows, int columns) {
  const auto i = threadIdx.x + blockIdx.x * blockDim.x;
  if (i >= rows * columns) return;
  y[i] *= 2;
  if (x[i] > 0) z[i] = 1;
  else z[i] = -1;
}

// CHECK-LABEL: template <class Others>
// CHECK-NEXT: void edge_thread(
// CHECK-NEXT:   uint3 blockIdx, Others others, const float *in,
// CHECK:        if (x < w && y < h) {
// CHECK-NEXT:     auto out_value = out[y * w + x];
// CHECK-NEXT:     auto in_value = in[y * w + x];
// CHECK-NEXT:     auto in_value_2 = x > 0 ? in[y * w + x - 1] : 0;
// CHECK-NEXT:     others();
// CHECK-NEXT:     out_value += in_value - in_value_2;
// CHECK-NEXT:     out[y * w + x] = out_value;
// CHECK-NEXT:   }
// CHECK:      __global__ void __launch_bounds__(256) edge(
// CHECK-NEXT:   edge_thread(blockIdx, cuahead::NoOthers(), in, out, w, h);
// CHECK:      __global__ void __launch_bounds__(256) edge_coarse(
// CHECK-NEXT:   cuahead::LoadsFirst<4, 'y'> coarse,
// PTX-LABEL: .entry _Z11edge_coarse
// PTX-NOT:   st.global
// PTX-COUNT-12: ld.global
// PTX-NOT:   ld.global
// PTX-COUNT-4: st.global
__global__ void __launch_bounds__(256) edge(const float *in, float *out, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h)
    out[y * w + x] += in[y * w + x] - (x > 0 ? in[y * w + x - 1] : 0);
}

// Only the first level of a gather goes first, and nothing after a store.
// CHECK-LABEL: void gather_thread(
// CHECK:      int at = order[i];
// CHECK-NEXT: others();
// CHECK-NEXT: y[i] = x[at];
// CHECK-NEXT: y[i + n] = x[i];
__global__ void gather(const int *order, const float *x, float *y, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  int at = order[i];
  y[i] = x[at];
  y[i + n] = x[i];
}

// CHECK-LABEL: void border_thread(
// CHECK-NEXT:   uint3 blockIdx, dim3 gridDim, float *__restrict__ y) {
// CHECK:      border_thread(blockIdx, gridDim, y);
// CHECK:      void border_coarse(
// CHECK-SAME:   cuahead::InTurn<4> coarse, float *__restrict__ y) {
// CHECK-NEXT:   coarse.run([&](uint3 block) {
// CHECK-NEXT:     border_thread(block, coarse.grid, y);
// PTX-LABEL: .entry _Z13border_coarse
// PTX-NOT:   %nctaid
// PTX:       ret;
__global__ void border(float *y) {
  y += blockIdx.x * blockDim.x;
  if (blockIdx.x == 0 || blockIdx.x == gridDim.x - 1) y[threadIdx.x] = 0;
}

// CHECK-LABEL: void total_coarse(
// CHECK-NEXT:   coarse.run_synced([&](uint3 block) {
// PTX-LABEL: .entry _Z12total_coarse
// PTX: bar.sync
// PTX: st.global
// PTX: bar.sync
__global__ void total(const int *x, int *sums) {
  __shared__ cub::BlockReduce<int, 64>::TempStorage room;
  int sum = cub::BlockReduce<int, 64>(room).Sum(x[blockIdx.x * 64 + threadIdx.x]);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// The narrowest instance sets the factor.
// CHECK-LABEL: void convert_coarse(
// CHECK-NEXT:   cuahead::Packs<16> coarse
// CHECK:        convert_thread<To, From>(i, to_pack, from_pack);
template <class To, class From> static __global__ void convert(To *to, const From *from) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  to[i] = static_cast<To>(from[i]);
}

// The twin could not name this bound, so it takes no packs.
// CHECK-LABEL: void own_bound_coarse(
// CHECK-SAME:   cuahead::LoadsFirst<4> coarse
[[maybe_unused]] constexpr int Length = 1 << 24;
namespace small { constexpr int Length = 1000; }
__global__ void own_bound(float *y) {
  using small::Length;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < Length) y[i] *= 2;
}

// No other file's symbol can clash with a twin's.
// CHECK-LABEL: extern "C" __global__ void plain(
// CHECK:      {{^}}__global__ void plain_coarse(
// CHECK:      extern "C++" __global__ void within_coarse(
extern "C" __global__ void plain(float *y) { y[blockIdx.x * 256 + threadIdx.x] *= 2; }
extern "C" {
__global__ void within(float *y) { y[blockIdx.x * 256 + threadIdx.x] *= 2; }
}

// CHECK-LABEL: void launch(
// CHECK-NEXT:   if (auto coarse = cuahead::Packs<8>(n++ / 256, 256))
// CHECK-NEXT:     add_coarse<<<coarse.fewer(), coarse.block, 0, s>>>(coarse, h, h, h, n);
// CHECK-NEXT:   else
// CHECK-NEXT:     add<<<coarse.grid, coarse.block, 0, s>>>(h, h, h, n);
// CHECK-NEXT:   if (n) {
// CHECK-NEXT:     if (auto coarse = cuahead::Packs<4>(n, 256))
// CHECK:        else {
// CHECK-NEXT:     if (auto coarse = cuahead::LoadsFirst<4, 'y'>(dim3(n, n), dim3(32, 8)))
void launch(half *h, float *f, int *k, char *c, int n, cudaStream_t s) {
  add<<<n++ / 256, 256, 0, s>>>(h, h, h, n);
  if (n) both<<<n, 256>>>(f, f, f, n, n);
  else
    edge<<<dim3(n, n), dim3(32, 8)>>>(f, f, n, n);
  gather<<<n, 256>>>(k, f, f, n);
  [&] { border<<<n, 256>>>(f); }();
  own_bound<<<n, 256>>>(f);
  plain<<<n, 256>>>(f);
  within<<<n, 256>>>(f);
  total<<<n, 64>>>(k, k);
  convert<<<n, 256>>>(c, c);
  convert<<<n, 256>>>(f, k);
}
