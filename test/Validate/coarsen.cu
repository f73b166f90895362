// With the rule's own checks off, the validator drops a coarse kernel that means something else.
//
// RUN: cuahead check %s --rules=coarsen --prefetch-loops=all --no-verify --explain --unguarded | FileCheck %s

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} '::blockIdx' would have another value in the coarse kernel
__global__ void qualified(float *y) { y[::blockIdx.x] = 0; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} '__func__' would have another value
__global__ void named(char *y) { y[blockIdx.x] = __func__[6]; }

__device__ int which(const uint3 &) { return 1; }
__device__ int which(uint3 &) { return 2; }
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} would call another overload
__global__ void overload(int *y) { y[blockIdx.x] = which(blockIdx); }

struct Greedy {
  int copies = 0;
  Greedy() = default;
  template <class Other> __device__ Greedy(Other &other) : copies(other.copies + 1) {}
};
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} 'greedy' would not be passed on as it is
__global__ void forwarded(int *y, Greedy greedy) { y[blockIdx.x] = greedy.copies; }

void launch(float *y, int n) {
  forwarded<<<n, 256>>>((int *)y, Greedy());
  qualified<<<n, 256>>>(y);
  named<<<n, 256>>>((char *)y);
  overload<<<n, 256>>>((int *)y);
}
