// The instructions that the proof runs.
//
// RUN: cuahead dump %s --instructions | FileCheck %s

#ifndef ROWS
#define ROWS 4
#endif

// CHECK-LABEL: kernel copy
__global__ void copy(const float *in, float *out) {
  // CHECK:      [[FOUR:r[0-9]+]] = constant 4
  // CHECK-NEXT: = vary per-build [[FOUR]]
  // CHECK:      [[FROM:r[0-9]+]] = offset scale=4
  // CHECK:      [[VALUE:r[0-9]+]] = load [[FROM]] bytes=4 ; line [[@LINE+2]]
  // CHECK:      store {{r[0-9]+}} [[VALUE]] bytes=4 ; line [[@LINE+1]]
  *out = in[ROWS];
  // CHECK-NEXT: effect barrier '__syncthreads'
  __syncthreads();
}

void unseen(float *);

// CHECK-LABEL: function host
void host(float *buffer, size_t bytes) {
  float *table[2];
  // CHECK:      [[NEW:r[0-9]+]] = allocate device
  // CHECK-NEXT: [[EITHER:r[0-9]+]] = either {{r[0-9]+}} [[NEW]]
  // CHECK-NEXT: store {{r[0-9]+}} [[EITHER]] bytes=8 ; line [[@LINE+1]]
  cudaMalloc(&buffer, 64);
  // CHECK: fill {{r[0-9]+}} any bytes=[[COUNT:r[0-9]+]]
  // CHECK: leak {{r[0-9]+}} bytes=[[COUNT]] ; line [[@LINE+1]]
  cudaMemcpy(buffer, table, bytes, cudaMemcpyDefault);
  // CHECK: [[KERNEL:r[0-9]+]] = function 'copy'
  // CHECK: launch [[KERNEL]] {{.*}} ; line [[@LINE+1]]
  copy<<<1, 1>>>(buffer, buffer);
  // CHECK:      [[UNSEEN:r[0-9]+]] = function '{{.*}}unseen
  // CHECK-NEXT: = call [[UNSEEN]] {{.*}} ; line [[@LINE+1]]
  unseen(buffer);
}
