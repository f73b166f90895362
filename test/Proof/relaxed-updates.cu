// A relaxed update waits for nobody, and any other order may.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90

#include <cuda/atomic>

using Counter = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void relaxed(int *yes_in, int *total) {
  Counter(*total).fetch_add(yes_in[threadIdx.x], cuda::memory_order_relaxed);
}

__global__ void same_buffer(int *no_in, int *total) {
  Counter(*total).fetch_max(no_in[threadIdx.x], cuda::memory_order_relaxed);
}

__global__ void ordered(int *no_in, int *total) { Counter(*total).fetch_add(no_in[threadIdx.x]); }

__global__ void spins(int *no_in, int *flag, int *out) {
  Counter ready(*flag);
  while (ready.fetch_add(0, cuda::memory_order_relaxed) == 0) {
  }
  out[threadIdx.x] = no_in[threadIdx.x];
}

int main() {
  int *a, *b, *c;
  cudaMalloc(&a, 512), cudaMalloc(&b, 512), cudaMalloc(&c, 512);
  relaxed<<<1, 128>>>(a, b);
  same_buffer<<<1, 128>>>(a, a);
  ordered<<<1, 128>>>(a, b);
  spins<<<1, 128>>>(a, b, c);
}
