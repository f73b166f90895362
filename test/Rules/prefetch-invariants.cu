// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// DEFINE: %{options} = --rules=prefetch --no-verify -- -arch=sm_90
// RUN: cuahead fix %t %{options} && FileCheck %s < %t/k.cu
// RUN: nvcc -arch=sm_90 -Werror all-warnings -ptx %t/k.cu -o - | FileCheck %s --check-prefix=PTX
// RUN: cuahead check %t/k.cu --explain %{options} | FileCheck %s --check-prefix=WHY

struct Tables {
  int *page;
  const float *keys;
};

// CHECK-LABEL: void paged
// CHECK:      int page_value = t < n ? tables.page[t] : 0;
// CHECK-NEXT: #pragma unroll
// CHECK:        if (t < n) key[j] = tables.keys[page_value + j * n];
// PTX-LABEL: .entry _Z5paged
// PTX: ld.global.{{[ub]}}32
// PTX-NOT: ld.global.u32
// PTX: ret;
__global__ void paged(Tables tables, float *y, int n) {
  const int t = threadIdx.x;
  float key[4] = {};
#pragma unroll
  for (int j = 0; j < 4; ++j)
    if (t < n) key[j] = tables.keys[tables.page[t] + j * n];
  y[t] = key[0] + key[1] + key[2] + key[3];
}

// It may make no trip.
// CHECK-LABEL: void any_length
// CHECK-NOT: page_value
// WHY: left alone: {{.*}} nvcc can batch its loads
__global__ void any_length(Tables tables, float *y, int n, int length) {
  float sum = 0;
  for (int j = 0; j < length; ++j)
    if (threadIdx.x < n) sum += tables.keys[tables.page[threadIdx.x] + j * n];
  *y = sum;
}

// WHY: left alone: {{.*}} is written here
__global__ void turns_page(Tables tables, int n) {
  for (int j = 0; j < 4; ++j)
    if (threadIdx.x < n) tables.page[j] = tables.keys[tables.page[threadIdx.x] + j * n];
}

// CHECK-LABEL: void twice
// CHECK: int page_value =
// CHECK: int page_value2 =
__global__ void twice(Tables tables, float *y, int n) {
  float sum = 0;
  for (int j = 0; j < 4; ++j)
    if (threadIdx.x < n) sum += tables.keys[tables.page[threadIdx.x] + j * n];
  for (int j = 0; j < 4; ++j)
    if (threadIdx.x < n) sum *= tables.keys[tables.page[threadIdx.x] - j * n];
  *y = sum;
}

// Its start is compared as unsigned, so it makes no trip.
// CHECK-LABEL: void never_starts
// CHECK-NEXT: float sum = 0;
// CHECK-NEXT: for (
__global__ void never_starts(Tables tables, float *y, int n) {
  float sum = 0;
  for (int j = -1; j < sizeof(int); ++j)
    if (threadIdx.x < n) sum += tables.keys[tables.page[threadIdx.x] + j * n];
  *y = sum;
}

// CHECK-LABEL: void two_levels
// CHECK-NEXT: float sum = 0;
// CHECK-NEXT: int page_value = t < n ? tables.page[top[t]] : 0;
// CHECK-NEXT: for (
__global__ void two_levels(Tables tables, const int *top, float *y, int n, int t) {
  float sum = 0;
  for (int j = 0; j < 4; ++j)
    if (t < n) sum += tables.keys[tables.page[top[t]] + j * n];
  *y = sum;
}
