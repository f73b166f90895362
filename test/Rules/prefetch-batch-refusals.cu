// RUN: cuahead check %s --rules=prefetch --prefetch-into=batch --no-verify --explain -- -arch=sm_90 | FileCheck %s

#define KERNEL(name) __global__ void name(const float *x, float *y, const int *index, int n, int c)

KERNEL(recurrence) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'y' is written here
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i + blockDim.x] = y[i];
}

KERNEL(scatter) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} may be launched from files that were not given
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[index[i]] = x[i];
}

// A test for overlap would divide by zero.
KERNEL(guarded_address) {
  float sum = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'x[i]' cannot run ahead: {{.*}} may be launched from files
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    sum += x[i];
    if (c) y[n / c + i] = sum;
  }
}

KERNEL(constant_step) {
  float sum = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} nvcc can batch its loads
  for (int i = threadIdx.x; i < n; i += 32) sum += expf(x[i]);
  y[threadIdx.x] = sum;
}

KERNEL(table) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} a cache is likely to hold it
  for (int i = 0; i < n; ++i) y[i * c + threadIdx.x] = x[i];
}

KERNEL(few_trips) {
  int count = index[threadIdx.x];
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} too few to repay a test for overlap
  for (int i = 0; i < count; ++i) y[i * c + threadIdx.x] = x[i * c + threadIdx.x];
}

// The same text is another element once its index has advanced.
KERNEL(advances_between) {
  int at = threadIdx.x;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'y' is written here
  for (int i = 0; i < n; ++i) {
    const float last = y[at];
    at += 32;
    y[at] = last / 2;
  }
}
