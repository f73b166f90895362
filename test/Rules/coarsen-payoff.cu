// RUN: not cuahead check %s --rules=coarsen --explain -- -O3 -arch=sm_90 | FileCheck %s

#define I (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} its launches have under a million threads
__global__ void few(float *y) { y[I] *= 2; }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a thread has {{[0-9]+}} instructions, too many to gain
__global__ void heavy(float *y) { y[I] = powf(sinf(y[I]), y[I]); }

__device__ float iterate(float x, int n) {
  while (n--) x *= x;
  return x;
}
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a function that it calls has a loop
__global__ void loops_within(float *y, int n) { y[I] = iterate(y[I], n); }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} its atomic operations
__global__ void counts(const int *x, int *bins) { atomicAdd(bins + x[I], 1); }

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} a thread moves 32 bytes at once already
__global__ void wide(const float4 *a, const float4 *b, float *y) {
  float4 p = a[I], q = b[I];
  y[I] = p.x * q.w;
}

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} only for blocks that are known to be small
__global__ void mirror(float *y) {
  __shared__ float tile[256];
  tile[threadIdx.x] = y[I];
  __syncthreads();
  y[I] = tile[255 - threadIdx.x];
}

// CHECK: [[@LINE+1]]:17: left alone: {{.*}} in turn, and a block's divisions take longer
__global__ void positions(int *y, int w, int h, int d) {
  y[I] = I % w + I / w % h + I / (w * h) % d;
}

// Its loads follow a store, so they cannot go first.
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} in turn, and a block's loads take longer
__global__ void four_arrays(int *y, const int *a, const int *b, const int *c, const int *d) {
  y[2 * I] = 0;
  y[2 * I + 1] = a[I] + b[I] + c[I] + d[I];
}

// Its threads would share a * b, and round it before the sum.
// CHECK: [[@LINE+1]]:17: left alone: {{.*}} nvcc would fuse other multiplications and additions
__global__ void shared_product(float *y, float a, float b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * b;
}

// In packs nvcc would fuse the other of the two products.
// CHECK: [[@LINE+2]]:17: {{rewrite|left alone}}:
// CHECK-NEXT: note: not as packs: {{.*}} nvcc would fuse other
__global__ void two_products(const float *x, float *y, float a, float b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = a * x[i] * x[i] + b * x[i];
}

// CHECK: [[@LINE+1]]:17: rewrite: {{.*}} 4 neighbours
__global__ void own_product(float *y, float a, float b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = a * y[i] + b;
}

// CHECK: [[@LINE+2]]:17: left alone: {{.*}} a comment turns the rule off
// cuahead: off(coarsen)
__global__ void turned_off(float *y) { y[I] *= 2; }

int main(int n, char **) {
  float *y;
  cudaMalloc(&y, n);
  few<<<1000, 256>>>(y);
  heavy<<<n, 256>>>(y);
  loops_within<<<n, 256>>>(y, n);
  counts<<<n, 256>>>((int *)y, (int *)y);
  wide<<<n, 256>>>((float4 *)y, (float4 *)y, y);
  mirror<<<n, 256>>>(y);
  positions<<<n, 256>>>((int *)y, n, n, n);
  four_arrays<<<n, 256>>>((int *)y, (int *)y, (int *)y, (int *)y, (int *)y);
  shared_product<<<n, 256>>>(y, n, n);
  two_products<<<n, 256>>>(y, y, n, n);
  own_product<<<n, 256>>>(y, n, n);
  turned_off<<<n, 256>>>(y);
}
