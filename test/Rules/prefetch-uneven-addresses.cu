// A test for overlap takes its stride from two neighbouring iterations. None of
// these stores moves as evenly as that assumes.
// RUN: cuahead check %s --rules=prefetch --prefetch-into=batch --prefetch-loops=all --no-verify --explain \
// RUN:   -- -arch=sm_90 -std=c++17 | FileCheck %s

#define KERNEL(name, Out) __global__ void name(Out y, const float *x, int n)

struct Link {
  int target;
};
struct Linked {
  float *values;
  const Link *links;
  __device__ float &operator[](int i) const { return values[links[i].target]; }
};
KERNEL(by_member, Linked) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i];
}

struct Line {
  float *values;
  int number;
  __device__ float &operator[](int column) const { return values[number * number + column]; }
};
struct Triangle {
  float *values;
  __device__ Line operator[](int row) const { return {values, row}; }
};
KERNEL(view_keeps_index, Triangle) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int i = 0; i < n; ++i) y[i][threadIdx.x] = x[i * n + threadIdx.x];
}

struct SparseLine {
  float *values;
  const int *start;
  __device__ float &operator[](int column) const { return values[*start + column]; }
};
struct Sparse {
  float *values;
  int starts[64];
  __device__ SparseLine operator[](int row) const { return {values, starts + row}; }
};
KERNEL(view_reads, Sparse) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int i = 0; i < n; ++i) y[i][threadIdx.x] = x[i * n + threadIdx.x];
}

// The right side runs first.
KERNEL(advances_within, float *) {
  int at = threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[at] = (at++, x[i] + 1);
}
