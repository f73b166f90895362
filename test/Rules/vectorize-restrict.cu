// With restrict, nvcc moves accesses across barriers. So threads must not hand
// elements over through a pointer that has it, or is about to.
// RUN: not cuahead check %s --rules=vectorize --no-verify --explain -- -arch=sm_90 | FileCheck %s
// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// RUN: cuahead fix %t --no-verify -- -arch=sm_90 && cuahead check %t --no-verify -- -arch=sm_90

__global__ void written(float *__restrict__ y, float *first, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} if 'y' is __restrict__
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] *= 2;
  first[threadIdx.x] = y[threadIdx.x];
}

static __global__ void proved(float *y, float *first, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} if 'y' is __restrict__
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] *= 2;
  first[threadIdx.x] = y[threadIdx.x];
}
void launch(int n) {
  float *y, *first;
  cudaMalloc(&y, 4 * n);
  cudaMalloc(&first, 1024);
  proved<<<1, 256>>>(y, first, n);
}

template <class T> __global__ void local(T *y, float *first, int n) {
  T *__restrict__ row = y + blockIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} if a pointer of this function is __restrict__
  for (int i = threadIdx.x; i < n; i += blockDim.x) row[i] *= 2;
  first[threadIdx.x] = row[threadIdx.x];
}
template __global__ void local(float *, float *, int);

#ifdef NO_ALIASES
#define UNALIASED __restrict__
#else
#define UNALIASED
#endif
template <class T> __global__ void other_build(T *UNALIASED y, float *first, int n) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} if a pointer of this function is __restrict__
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] *= 2;
  first[threadIdx.x] = y[threadIdx.x];
}
template __global__ void other_build(float *, float *, int);

__global__ void plain(float *y, float *first, int n) {
  // CHECK: [[@LINE+1]]:3: rewrite: access 'y[i]'
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] *= 2;
  first[threadIdx.x] = y[threadIdx.x];
}
