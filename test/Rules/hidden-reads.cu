// A store may wait for the end of a pack, a group or a batch only if nothing
// reads its element meanwhile. These reads are no subscripts of the loop's own.
// RUN: cuahead check %s --rules=vectorize --no-verify --explain -- -arch=sm_90 | FileCheck %s
// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// RUN: cuahead fix %t --rules=prefetch --no-verify -- -arch=sm_90 && FileCheck %s --check-prefix=BATCH < %t/k.cu

#define KERNEL(name) __global__ void name(const float *x, float *y, int n)

struct Reader {
  const float *values;
  __device__ float read(int i) const { return values[i]; }
};
KERNEL(through_getter) {
  const Reader earlier{y};
  const int row = threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: loop not vectorized: 'y' is written here
  for (int i = 1; i < n; ++i) y[row + i] = x[row + i] * earlier.read(row + i - 1);
}

struct Permuted {
  const float *values;
  const int *order;
  __device__ const float &operator[](int i) const { return values[order[i]]; }
};
__global__ void through_layout(const float *__restrict__ x, int *order, const int *step, int n) {
  const Permuted chosen{x, order};
  const int row = threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: loop not vectorized: 'order' is written here
  for (int i = 1; i < n; ++i) order[row + i] = step[row + i] * int(chosen[row + i - 1]);
}

__shared__ float tile[4096], *target;
KERNEL(in_shared_memory) {
  float *out = target;
  const int row = threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: loop not vectorized: {{.*}} may point to shared memory
  for (int i = 1; i < n; ++i) out[row + i] = x[row + i] * tile[row + i - 1];
}

__device__ float *slot;
KERNEL(in_local_memory) {
  float own[64] = {1};
  slot = own;
  float *out = slot;
  const int row = threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: loop not vectorized: {{.*}} may point to
  for (int i = 1; i < n; ++i) out[row + i] = x[row + i] * own[row + i - 1];
}

__device__ float table[4096];
__device__ float pick(const float (&all)[4096], int i) { return all[i]; }
KERNEL(by_reference) {
  const int row = threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: loop not vectorized: 'table' may be in global memory
  for (int i = 1; i < n; ++i) table[row + i] = x[row + i] * pick(table, row + i - 1);
}

struct Cell {
  float value;
};
struct Cells {
  const Cell *all;
  __device__ float read(int i) const { return all[i].value; }
};
KERNEL(through_member) {
  const Cells earlier{(const Cell *)y};
  const int row = threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: loop not vectorized: 'y' is written here
  for (int i = 1; i < n; ++i) y[row + i] = x[row + i] * earlier.read(row + i - 1);
}

__constant__ const float *weights;
__device__ float weigh(float value, float weight = weights[0]) { return value * weight; }
struct Weighted {
  float value, weight = weights[0];
};
KERNEL(default_argument) {
  // CHECK: [[@LINE+1]]:31: left alone: neighbouring {{.*}} a default argument or initialiser loads
  for (int k = 0; k < 4; ++k) y[4 * threadIdx.x + k] = weigh(k);
}
KERNEL(default_initialiser) {
  // CHECK: [[@LINE+1]]:31: left alone: neighbouring {{.*}} a default argument or initialiser loads
  for (int k = 0; k < 4; ++k) y[4 * threadIdx.x + k] = Weighted{1}.weight;
}
__global__ void member_pointer(float *y, const Cell *cell, float Cell::*part) {
  // CHECK: [[@LINE+1]]:31: left alone: neighbouring {{.*}} does more than compute
  for (int k = 0; k < 4; ++k) y[4 * threadIdx.x + k] = cell->*part + k;
}

// The test of alignment is made once, and outside the guard.
struct Offset {
  int *value;
  __device__ int get() const { return *value; }
};
__global__ void moving_offset(const short *x, Offset offset, int n) {
  for (int i = 0; i < n; ++i) {
    const int at = offset.get() + 4 * threadIdx.x;
    // CHECK: [[@LINE+1]]:21: left alone: neighbouring {{.*}} cannot be tested once for the whole loop
    const int sum = x[at] + x[at + 1] + x[at + 2] + x[at + 3];
    *offset.value += sum;
  }
}

// BATCH-LABEL: void guarded_offset
// BATCH-NOT: cuahead::
// BATCH: {{^}}}
__global__ void guarded_offset(const float *x, float *y, Offset offset, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float value = x[i];
    if (offset.value) y[offset.get() + i] = value;
  }
}

// BATCH-LABEL: void watched_sum
// BATCH-NOT: held
// BATCH: y[threadIdx.x] += x_batch[k] * sums.read(threadIdx.x);
__global__ void watched_sum(const float *x, float *y, int n) {
  const Reader sums{y};
  for (int i = 0; i < n; ++i) y[threadIdx.x] += x[i * n + threadIdx.x] * sums.read(threadIdx.x);
}
