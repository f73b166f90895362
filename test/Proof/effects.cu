// What a kernel does to memory, in all and in each loop, and what its launches add.
//
// RUN: cuahead dump %s --effects | FileCheck %s

struct View {
  float *data;
};
__device__ float *kept;

__global__ void mixed(const float *in, View out, float *stored, int n) {
  __shared__ float tile[32];
  for (int i = 0; i < n; ++i) {
    tile[threadIdx.x] = in[i];
    __syncthreads();
  }
  out.data[0] = tile[0];
  kept = stored;
}

void launch(float *given, int n) {
  float *a;
  cudaMalloc(&a, 64);
  mixed<<<1, 32>>>(a, {a}, given, n);
}

// CHECK:      kernel mixed
// CHECK-NEXT:   reads 'in' ; line 13
// CHECK-NEXT:   writes 'out.data' ; line 16
// CHECK-NEXT:   leaks 'stored' ; line 17
// CHECK-NEXT:   writes 'kept' ; line 17
// CHECK-NEXT:   reads shared memory ; line 16
// CHECK-NEXT:   writes shared memory ; line 13
// CHECK-NEXT:   barrier: {{.*}} __syncthreads ; line 14
// CHECK-NEXT:   loop ; line 12
// CHECK-NEXT:     reads 'in'
// CHECK-NEXT:     writes shared memory
// CHECK-NEXT:     barrier:
// CHECK-NEXT:   overlap 'in' 'out.data': this launch may pass the same buffer
// CHECK-NEXT:   overlap 'stored' 'kept': at this launch 'stored' cannot be traced
// CHECK-NEXT:   unseen: 'mixed' may be launched from files that were not given
