// Buffers that never meet, by every route that programs commonly take.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90 -std=c++17 --extended-lambda

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#define T threadIdx.x

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}

namespace managed {
__global__ void managed_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a, *b;
  cudaMallocManaged(&a, 128);
  cudaMallocManaged((void **)&b, 128);
  for (int i = 0; i < 32; ++i)
    a[i] = i;
  managed_kernel<<<1, 32>>>(a, b);
}
}

namespace pitched {
__global__ void pitched_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a;
  size_t pitch;
  cudaPitchedPtr b;
  cudaMallocPitch(&a, &pitch, 128, 4);
  cudaMalloc3D(&b, make_cudaExtent(128, 2, 2));
  pitched_kernel<<<1, 32>>>((float *)((char *)a + n * pitch), (float *)b.ptr);
}
}

namespace ordered {
__global__ void ordered_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a, *b;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMallocAsync(&a, 128, stream);
  cudaMallocAsync(&b, 128, stream);
  ordered_kernel<<<1, 32, 0, stream>>>(a, b);
  cudaFreeAsync(a, stream);
}
}

namespace driver {
__global__ void driver_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  CUdeviceptr a, b;
  float host[32];
  cuMemAlloc(&a, 128);
  cuMemAlloc(&b, 128);
  cuMemcpyHtoD(a, host, 128);
  driver_kernel<<<1, 32>>>((float *)a, reinterpret_cast<float *>(b + 4));
}
}

namespace pinned {
__global__ void pinned_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *host, *a;
  cudaHostAlloc(&host, 128, cudaHostAllocMapped);
  cudaHostGetDevicePointer(&a, host, 0);
  pinned_kernel<<<1, 32>>>(a, fresh());
}
}

namespace symbol {
__global__ void symbol_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
__device__ float store[32];
static void run(int n) {
  float *a;
  cudaGetSymbolAddress((void **)&a, store);
  symbol_kernel<<<1, 32>>>(a, fresh());
}
}

namespace checked {
__global__ void checked_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
#define CHECK(call)                                                                                \
  do {                                                                                             \
    cudaError_t status = (call);                                                                   \
    if (status) {                                                                                  \
      fprintf(stderr, "%s", cudaGetErrorString(status));                                           \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)
static void run(int n) {
  float *a = nullptr, *b = nullptr;
  CHECK(cudaMalloc(&a, 128));
  CHECK(cudaMalloc(&b, 128));
  CHECK(cudaMemcpy(b, a, 128, cudaMemcpyDefault));
  checked_kernel<<<1, 32>>>(a, b);
}
}

namespace helper {
__global__ void helper_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
template <class E> void make(E *&p, int count) {
  if (cudaMalloc(&p, count * sizeof(E)))
    throw std::runtime_error("full");
}
static void run(int n) {
  float *a, *b;
  try {
    make(a, n);
    make(b, n);
    helper_kernel<<<1, 32>>>(a, b);
  } catch (const std::exception &error) {
    puts(error.what());
  }
}
}

namespace globals {
__global__ void globals_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static float *in, *out;
static void prepare() {
  in = fresh();
  cudaMalloc(&out, 128);
}
static void step() { globals_kernel<<<1, 32>>>(in, out); }
static void run(int n) {
  prepare();
  for (int i = 0; i < n; ++i)
    step();
}
}

namespace on_demand {
__global__ void on_demand_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static float *scratch() {
  static float *kept;
  if (!kept)
    cudaMalloc(&kept, 128);
  return kept;
}
static void run(int n) {
  for (int i = 0; i < n; ++i)
    on_demand_kernel<<<1, 32>>>(scratch(), fresh());
}
}

namespace members {
__global__ void members_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
class Solver {
public:
  Solver() {
    cudaMalloc(&now, 128);
    cudaMalloc(&next, 128);
  }
  ~Solver() {
    cudaFree(now);
    cudaFree(next);
  }
  void step() {
    members_kernel<<<1, 32>>>(now, next);
    std::swap(now, next);
  }

private:
  float *now, *next;
};
static void run(int n) {
  auto solver = std::make_unique<Solver>();
  for (int i = 0; i < n; ++i)
    solver->step();
}
}

namespace global_owner {
__global__ void global_owner_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
struct Buffer {
  float *p = fresh();
  ~Buffer() { cudaFree(p); }
};
static Buffer in, out;
static void run(int n) { global_owner_kernel<<<1, 32>>>(in.p, out.p); }
}

namespace heap_record {
__global__ void heap_record_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
struct Plan {
  int size;
  float *in, *out;
};
static Plan *plan() {
  Plan *p = (Plan *)calloc(1, sizeof *p);
  cudaMalloc(&p->in, 128);
  cudaMalloc(&p->out, 128);
  return p;
}
static void run(int n) {
  Plan *p = plan();
  heap_record_kernel<<<1, 32>>>(p->in, p->out);
}
}

namespace owning_class {
__global__ void owning_class_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
template <class E> struct Buffer {
  E *p = nullptr;
  explicit Buffer(int count) { cudaMalloc(&p, count * sizeof(E)); }
  Buffer(Buffer &&other) : p(std::exchange(other.p, nullptr)) {}
  ~Buffer() { cudaFree(p); }
  operator E *() const { return p; }
};
static Buffer<float> make(int count) {
  Buffer<float> made(count);
  return made;
}
static void run(int n) {
  auto a = make(n), b = make(n);
  owning_class_kernel<<<1, 32>>>(a, b);
}
}

namespace unique_owner {
__global__ void unique_owner_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
struct Free {
  void operator()(float *p) const { cudaFree(p); }
};
static void run(int n) {
  std::unique_ptr<float[], Free> a(fresh()), b;
  b.reset(fresh());
  for (int i = 0; i < n; ++i) {
    unique_owner_kernel<<<1, 32>>>(a.get(), &b[0]);
    a.swap(b);
  }
}
}

namespace shared_owner {
__global__ void shared_owner_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  std::shared_ptr<float> a(fresh(), cudaFree), b(fresh(), cudaFree);
  shared_owner_kernel<<<1, 32>>>(a.get(), b.get());
}
}

namespace interface {
__global__ void interface_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
struct Layer {
  virtual ~Layer() {}
  virtual void forward(float *in) = 0;
};
struct Dense : Layer {
  float *out = fresh();
  void forward(float *in) override { interface_kernel<<<1, 32>>>(in, out); }
};
static void run(int n) {
  std::unique_ptr<Layer> layer(new Dense);
  layer->forward(fresh());
}
}

namespace temporary_swap {
__global__ void temporary_swap_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  while (n--) {
    temporary_swap_kernel<<<1, 32>>>(a, b);
    float *t = a;
    a = b;
    b = t;
  }
}
}

namespace by_parity {
__global__ void by_parity_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *p[2];
  for (int i = 0; i < 2; ++i)
    cudaMalloc(&p[i], 128);
  for (int i = 0; i < n; ++i)
    by_parity_kernel<<<1, 32>>>(p[i % 2], p[(i + 1) % 2]);
}
}

namespace by_index {
__global__ void by_index_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  std::array<float *, 2> p{fresh(), fresh()};
  int now = 0;
  for (int i = 0; i < n; ++i, now ^= 1)
    by_index_kernel<<<1, 32>>>(p[now], p[1 - now]);
}
}

namespace by_flag {
__global__ void by_flag_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  bool even = true;
  for (int i = 0; i < n; ++i) {
    by_flag_kernel<<<1, 32>>>(even ? a : b, even ? b : a);
    even = !even;
  }
}
}

namespace rotated {
__global__ void rotated_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = fresh();
  for (int i = 0; i < n; ++i) {
    rotated_kernel<<<1, 32>>>(a, b);
    float *t = a;
    a = b;
    b = c;
    c = t;
  }
}
}

namespace per_stream {
__global__ void per_stream_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *in[4], *out[4];
  for (int i = 0; i < 4; ++i) {
    cudaMalloc(&in[i], 128);
    cudaMalloc(&out[i], 128);
  }
  for (int i = 0; i < 4; ++i)
    per_stream_kernel<<<1, 32>>>(in[i], out[i]);
}
}

namespace per_device {
__global__ void per_device_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  std::vector<float *> in(n), out(n);
  for (int i = 0; i < n; ++i) {
    cudaMalloc(&in[i], 128);
    cudaMalloc(&out[i], 128);
  }
  for (int i = 0; i < n; ++i)
    per_device_kernel<<<1, 32>>>(in[i], out[i]);
}
}

namespace returned_pair {
__global__ void returned_pair_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static std::tuple<float *, float *> both() { return {fresh(), fresh()}; }
static void run(int n) {
  auto [a, b] = both();
  returned_pair_kernel<<<1, 32>>>(a, b);
}
}

namespace timed {
__global__ void timed_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
template <class F> void repeat(int count, F &&work) {
  while (count--)
    work();
}
static void run(int n) {
  float *a = fresh(), *b = fresh();
  repeat(n, [&] { timed_kernel<<<1, 32>>>(a, b); });
}
}

namespace forwarded {
__global__ void forwarded_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
template <class F, class... Arguments> void launch(F kernel, Arguments... arguments) {
  kernel<<<1, 32>>>(arguments...);
}
static void run(int n) { launch(forwarded_kernel, fresh(), fresh()); }
}

namespace argument_array {
__global__ void argument_array_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  void *arguments[] = {&a, &b};
  cudaLaunchKernel((void *)argument_array_kernel, 1, 32, arguments);
  cudaLaunchCooperativeKernel(argument_array_kernel, 1, 32, arguments);
}
}

namespace configured {
__global__ void configured_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  cudaLaunchConfig_t config = {};
  config.gridDim = 1;
  config.blockDim = 32;
  cudaLaunchKernelEx(&config, configured_kernel, a, b);
}
}

namespace tuned {
__global__ void tuned_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  int blocks, threads;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, tuned_kernel);
  cudaFuncSetCacheConfig(tuned_kernel, cudaFuncCachePreferL1);
  tuned_kernel<<<blocks, threads>>>(a, b);
}
}

namespace captured_graph {
__global__ void captured_graph_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  cudaGraph_t graph;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  captured_graph_kernel<<<1, 32, 0, cudaStreamPerThread>>>(a, b);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
}
}

int main(int n, char **) {
  managed::run(n);
  pitched::run(n);
  ordered::run(n);
  driver::run(n);
  pinned::run(n);
  symbol::run(n);
  checked::run(n);
  helper::run(n);
  globals::run(n);
  on_demand::run(n);
  members::run(n);
  global_owner::run(n);
  heap_record::run(n);
  owning_class::run(n);
  unique_owner::run(n);
  shared_owner::run(n);
  interface::run(n);
  temporary_swap::run(n);
  by_parity::run(n);
  by_index::run(n);
  by_flag::run(n);
  rotated::run(n);
  per_stream::run(n);
  per_device::run(n);
  returned_pair::run(n);
  timed::run(n);
  forwarded::run(n);
  argument_array::run(n);
  configured::run(n);
  tuned::run(n);
  captured_graph::run(n);
}
