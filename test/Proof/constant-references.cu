// A reference whose initialiser is a constant still reads memory.
// RUN: cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s

__device__ float total;
__device__ float &alias = total;
__device__ int ready;

// CHECK: [[@LINE+1]]:30: left alone: {{.*}} the same buffer as 'y' and 'total'
__global__ void local(float *y) {
  const float &seen = total;
  *y = 1;
  *y = seen + 2;
}

// CHECK: [[@LINE+1]]:31: left alone: {{.*}} may overlap a pointer of unknown origin
__global__ void global(float *y) {
  *y = 1;
  *y = alias + 2;
}

// CHECK: [[@LINE+1]]:30: left alone: {{.*}} a loop that polls memory
__global__ void polls(float *y) {
  volatile int &flag = ready;
  while (!flag) {}
  y[1] = y[0];
}

int main() {
  float *inside, *own;
  cudaGetSymbolAddress((void **)&inside, total);
  cudaMalloc(&own, 8);
  local<<<1, 1>>>(inside);
  global<<<1, 1>>>(inside);
  polls<<<1, 1>>>(own);
}
