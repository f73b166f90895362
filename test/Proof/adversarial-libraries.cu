// Buffers that meet at a launch by way of CUDA or the standard library.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90 -std=c++17 --extended-lambda

#include <algorithm>
#include <any>
#include <array>
#include <atomic>
#include <cuda.h>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <thread>
#include <tuple>
#include <variant>
#include <vector>

#define T threadIdx.x

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}

namespace control {
__global__ void control_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  control_kernel<<<1, 32>>>(a, b);
}
}

namespace mapped {
__global__ void mapped_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *host, *device;
  cudaHostAlloc(&host, 128, cudaHostAllocMapped);
  cudaHostGetDevicePointer(&device, host, 0);
  mapped_kernel<<<1, 32>>>(host, device);
}
}

namespace registered {
__global__ void registered_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *host = new float[32], *device;
  cudaHostRegister(host, 128, 0);
  cudaHostGetDevicePointer(&device, host, 0);
  registered_kernel<<<1, 32>>>(host, device);
}
}

namespace attributes {
__global__ void attributes_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh();
  cudaPointerAttributes found;
  cudaPointerGetAttributes(&found, a);
  attributes_kernel<<<1, 32>>>(a, (float *)found.devicePointer);
}
}

namespace address_range {
__global__ void address_range_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh();
  CUdeviceptr base;
  cuMemGetAddressRange(&base, nullptr, (CUdeviceptr)a);
  address_range_kernel<<<1, 32>>>(a, (float *)base);
}
}

namespace symbol_twice {
__global__ void symbol_twice_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
__device__ float store[32];
static void run(int n) {
  float *a, *b;
  cudaGetSymbolAddress((void **)&a, store);
  cudaGetSymbolAddress((void **)&b, store);
  symbol_twice_kernel<<<1, 32>>>(a, b);
}
}

namespace managed_variable {
__global__ void managed_variable_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
__managed__ float store[32];
static void run(int n) { managed_variable_kernel<<<1, 32>>>(store, store + 1); }
}

namespace round_trip {
__global__ void round_trip_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *slot = fresh();
  cudaMemcpy(slot, &a, 8, cudaMemcpyDefault);
  cudaMemcpy(&b, slot, 8, cudaMemcpyDefault);
  round_trip_kernel<<<1, 32>>>(a, b);
}
}

namespace managed_slot {
__global__ void managed_slot_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), **slot;
  cudaMallocManaged(&slot, 8);
  *slot = a;
  managed_slot_kernel<<<1, 32>>>(a, *slot);
}
}

namespace chosen_on_device {
__global__ void chosen_on_device_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
__global__ void choose(float *p, float **slot) { *slot = p; }
static void run(int n) {
  float *a = fresh(), **slot;
  cudaMallocManaged(&slot, 8);
  choose<<<1, 1>>>(a, slot);
  cudaDeviceSynchronize();
  chosen_on_device_kernel<<<1, 32>>>(a, *slot);
}
}

namespace texture_description {
__global__ void texture_description_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh();
  cudaResourceDesc given = {}, found;
  cudaTextureDesc how = {};
  cudaTextureObject_t texture;
  given.res.linear.devPtr = a;
  cudaCreateTextureObject(&texture, &given, &how, nullptr);
  cudaGetTextureObjectResourceDesc(&found, texture);
  texture_description_kernel<<<1, 32>>>(a, (float *)found.res.linear.devPtr);
}
}

namespace argument_array {
__global__ void argument_array_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  void *arguments[] = {&a, &b};
  cudaLaunchKernel((void *)argument_array_kernel, 1, 32, arguments);
  b = a;
  cudaLaunchKernel((void *)argument_array_kernel, 1, 32, arguments);
}
}

namespace configured {
__global__ void configured_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  cudaLaunchConfig_t config = {1, 32};
  configured_kernel<<<1, 32>>>(a, b);
  cudaLaunchKernelEx(&config, configured_kernel, a, a + 1);
}
}

namespace graph_node {
__global__ void graph_node_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  graph_node_kernel<<<1, 32>>>(a, b);
  void *arguments[] = {&a, &a};
  cudaKernelNodeParams node = {(void *)graph_node_kernel, 1, 32, 0, arguments};
  cudaGraphNode_t added;
  cudaGraphAddKernelNode(&added, nullptr, nullptr, 0, &node);
}
}

namespace table_filled_after_capture {
__global__ void table_filled_after_capture_kernel(float *no_in, float **table) {
  table[0][T] = 1;
  table[1][T] = no_in[T];
}
static void run(int n) {
  float *a = fresh(), **table = (float **)fresh();
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  table_filled_after_capture_kernel<<<1, 32, 0, cudaStreamPerThread>>>(a, table);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&ready, graph);
  cudaMemcpy(table, &a, 8, cudaMemcpyDefault);
  cudaGraphLaunch(ready, 0);
}
}

namespace driver_handle {
__global__ void driver_handle_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  driver_handle_kernel<<<1, 32>>>(a, b);
  cudaFunction_t handle;
  cudaGetFuncBySymbol(&handle, (void *)driver_handle_kernel);
  void *arguments[] = {&a, &a};
  cuLaunchKernel(handle, 1, 1, 1, 32, 1, 1, 0, 0, arguments, nullptr);
}
}

namespace host_function {
__global__ void host_function_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Pair {
  float *in, *out;
};
static void redirect(void *pair) { ((Pair *)pair)->out = ((Pair *)pair)->in; }
static void run(int n) {
  Pair p{fresh(), fresh()};
  cudaLaunchHostFunc(0, redirect, &p);
  cudaDeviceSynchronize();
  host_function_kernel<<<1, 32>>>(p.in, p.out);
}
}

namespace in_vector {
__global__ void in_vector_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::vector<float *> all{a, b};
  all.insert(all.begin(), a);
  in_vector_kernel<<<1, 32>>>(all[0], all[1]);
}
}

namespace in_map {
__global__ void in_map_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::map<int, float *> all{{0, a}, {1, b}};
  all[n] = a;
  in_map_kernel<<<1, 32>>>(all[0], all[1]);
}
}

namespace handles_in_map {
__global__ void handles_in_map_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::map<int, size_t> all;
  all[n] = (size_t)a;
  handles_in_map_kernel<<<1, 32>>>(a, (float *)all[1]);
}
}

namespace in_stream {
__global__ void in_stream_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::stringstream text;
  void *back;
  text << (void *)a;
  text >> back;
  in_stream_kernel<<<1, 32>>>(a, (float *)back);
}
}

namespace filled {
__global__ void filled_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  std::array<float *, 2> all{fresh(), fresh()};
  std::fill(all.begin(), all.end(), all[0]);
  filled_kernel<<<1, 32>>>(all[0], all[1]);
}
}

namespace sorted {
__global__ void sorted_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *all[] = {a, b};
  std::sort(all, all + 2);
  sorted_kernel<<<1, 32>>>(a, all[1]);
}
}

namespace reversed {
__global__ void reversed_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *all[] = {a, b};
  std::reverse(all, all + 2);
  reversed_kernel<<<1, 32>>>(a, all[1]);
}
}

namespace least {
__global__ void least_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  least_kernel<<<1, 32>>>(a, std::min(a, b));
}
}

namespace tied {
__global__ void tied_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::tie(a, b) = std::tie(b, a);
  tied_kernel<<<1, 32>>>(a, b);
}
}

namespace bound_names {
__global__ void bound_names_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  std::pair<float *, float *> both{fresh(), fresh()};
  auto &[in, out] = both;
  out = in;
  bound_names_kernel<<<1, 32>>>(both.first, both.second);
}
}

namespace maybe {
__global__ void maybe_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::optional<float *> out;
  if (n)
    out = a;
  maybe_kernel<<<1, 32>>>(a, out.value_or(b));
}
}

namespace alternatives {
__global__ void alternatives_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::variant<int, float *> out = b;
  out = a;
  alternatives_kernel<<<1, 32>>>(a, std::get<1>(out));
}
}

namespace anything {
__global__ void anything_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::any out = b;
  out = a;
  anything_kernel<<<1, 32>>>(a, std::any_cast<float *>(out));
}
}

namespace atomic_slot {
__global__ void atomic_slot_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::atomic<float *> out{b};
  out.store(a);
  atomic_slot_kernel<<<1, 32>>>(a, out.load());
}
}

namespace shared_owner {
__global__ void shared_owner_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  std::shared_ptr<float> a(fresh(), cudaFree), b(fresh(), cudaFree);
  b = a;
  shared_owner_kernel<<<1, 32>>>(a.get(), b.get());
}
}

namespace moved_owner {
__global__ void moved_owner_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  std::unique_ptr<float, cudaError_t (*)(void *)> a(fresh(), cudaFree), b(fresh(), cudaFree);
  float *in = a.get();
  b = std::move(a);
  moved_owner_kernel<<<1, 32>>>(in, b.get());
}
}

namespace erased {
__global__ void erased_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void go(float *a, float *b) { erased_kernel<<<1, 32>>>(a, b); }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  go(a, b);
  std::function<void(float *)> later = std::bind(go, a, std::placeholders::_1);
  later(a);
}
}

namespace other_thread {
__global__ void other_thread_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  std::thread worker([&] { b = a; });
  worker.join();
  other_thread_kernel<<<1, 32>>>(a, b);
}
}

namespace launched_by_thread {
__global__ void launched_by_thread_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void go(float *a, float *b) { launched_by_thread_kernel<<<1, 32>>>(a, b); }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  go(a, b);
  std::thread(go, a, a).join();
}
}

int main(int n, char **) {
  control::run(n);
  mapped::run(n);
  registered::run(n);
  attributes::run(n);
  address_range::run(n);
  symbol_twice::run(n);
  managed_variable::run(n);
  round_trip::run(n);
  managed_slot::run(n);
  chosen_on_device::run(n);
  texture_description::run(n);
  argument_array::run(n);
  configured::run(n);
  graph_node::run(n);
  table_filled_after_capture::run(n);
  driver_handle::run(n);
  host_function::run(n);
  in_vector::run(n);
  in_map::run(n);
  handles_in_map::run(n);
  in_stream::run(n);
  filled::run(n);
  sorted::run(n);
  reversed::run(n);
  least::run(n);
  tied::run(n);
  bound_names::run(n);
  maybe::run(n);
  alternatives::run(n);
  anything::run(n);
  atomic_slot::run(n);
  shared_owner::run(n);
  moved_owner::run(n);
  erased::run(n);
  other_thread::run(n);
  launched_by_thread::run(n);
}
