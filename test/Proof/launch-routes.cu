// Launches through graphs and the driver, and buffers that other APIs own.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90

#include <cuda.h>

#define T threadIdx.x

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}

__global__ void node(float *yes_in, float *out) { out[T] = yes_in[T]; }
__global__ void updated_node(float *no_in, float *out) { out[T] = no_in[T]; }
__global__ void packed_node(float *no_in, float *out) { out[T] = no_in[T]; }

static void graphs(cudaGraph_t graph, cudaGraphExec_t ready) {
  float *a = fresh(), *b = fresh();
  void *arguments[] = {&a, &b};
  cudaGraphNode_t added;
  cudaKernelNodeParams described;
  described = {(void *)node, 1, 32, 0, arguments};
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &described);

  described.func = (void *)updated_node;
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &described);
  arguments[1] = &a;
  cudaGraphExecKernelNodeSetParams(ready, added, &described);

  packed_node<<<1, 32>>>(a, b);
  float *packed[] = {a, a};
  size_t size = sizeof packed;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  described = {(void *)packed_node, 1, 32, 0, nullptr, extra};
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &described);
}

extern "C" __global__ void named(float *yes_in, float *out) { out[T] = yes_in[T]; }
extern "C" __global__ void named_packed(float *no_in, float *out) { out[T] = no_in[T]; }
extern "C" __global__ void named_handed_on(float *no_in, float *out) { out[T] = no_in[T]; }
namespace inner {
extern "C" __global__ void named_in_place(float *no_in, float *out) { out[T] = no_in[T]; }
}
extern "C" __global__ void listed(float *yes_in, float *out) { out[T] = yes_in[T]; }
extern "C" __global__ void listed_too(float *yes_in, float *out) { out[T] = yes_in[T]; }
extern "C" __global__ void left_over(float *no_in, float *out) { out[T] = no_in[T]; }
void unseen(CUfunction);

static void driver(CUmodule module, int choice) {
  CUdeviceptr a, b;
  cuMemAlloc(&a, 4096), cuMemAlloc(&b, 4096);
  void *apart[] = {&a, &b}, *same[] = {&a, &a};
  CUfunction first, chosen, kernel;
  cuModuleGetFunction(&first, module, "named");
  cuLaunchKernel(first, 1, 1, 1, 32, 1, 1, 0, 0, apart, nullptr);

  const char *names[] = {"listed", "listed_too"};
  cuModuleGetFunction(&chosen, module, names[choice]);
  cuLaunchKernel(chosen, 1, 1, 1, 32, 1, 1, 0, 0, apart, nullptr);

  // A lookup that fails leaves this kernel in the variable.
  cuModuleGetFunction(&kernel, module, "left_over");
  cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, apart, nullptr);

  inner::named_in_place<<<1, 32>>>(fresh(), fresh());
  cuModuleGetFunction(&kernel, module, "named_in_place");
  cuLaunchCooperativeKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, same);

  CUdeviceptr packed[] = {a, a};
  size_t size = sizeof packed;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  cuModuleGetFunction(&kernel, module, "named_packed");
  cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, nullptr, extra);

  cuModuleGetFunction(&kernel, module, "named_handed_on");
  cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, apart, nullptr);
  unseen(kernel);
}

__global__ void draws(float *yes_in, float *out) { out[T] = yes_in[T]; }
__global__ void redraws(float *no_in, float *out) { out[T] = no_in[T]; }

static float *mapped(cudaGraphicsResource_t resource) {
  void *p;
  size_t size;
  cudaGraphicsMapResources(1, &resource);
  cudaGraphicsResourceGetMappedPointer(&p, &size, resource);
  return (float *)p;
}

static void graphics(cudaGraphicsResource_t first, cudaGraphicsResource_t second) {
  draws<<<1, 32>>>(fresh(), mapped(first));
  redraws<<<1, 32>>>(mapped(first), mapped(second));
}

__global__ void per_device(float *yes_in, float *out) { out[T] = yes_in[T]; }

static void devices(int count) {
  struct {
    float *in, *out;
    cudaStream_t stream;
  } plans[32];
  for (int i = 0; i < count; ++i) {
    cudaStreamCreate(&plans[i].stream);
    cudaMalloc(&plans[i].in, 4096), cudaMalloc(&plans[i].out, 4096);
  }
  for (int i = 0; i < count; ++i)
    per_device<<<1, 32, 0, plans[i].stream>>>(plans[i].in, plans[i].out);
}

__global__ void wide_owner(float *yes_in, float *out) { out[T] = yes_in[T]; }

struct Buffer {
  float *data = fresh();
  ~Buffer() { cudaFree(data); }
};
struct Many {
  Buffer a, b, c, d, e, f, g, h, i, j, k, l;
};

int main(int count, char **) {
  graphs(nullptr, nullptr);
  driver(nullptr, count);
  graphics(nullptr, nullptr);
  devices(count);
  Many owned;
  wide_owner<<<1, 32>>>(owned.a.data, owned.l.data);
}
