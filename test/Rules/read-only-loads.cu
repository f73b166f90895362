// RUN: rm -rf %t && mkdir %t && cp %s %t/k.cu
// RUN: cuahead fix %t --rules=restrict -- -arch=sm_90
// RUN: grep -v '//' %t/k.cu | FileCheck %s
// RUN: nvcc -arch=sm_90 -ptx %t/k.cu -o - | FileCheck %s --check-prefix=PTX
// RUN: cuahead check %t --rules=restrict -- -arch=sm_90

struct Views { float *in, *out; };
struct Body { float mass, at[6]; };
struct Bodies { Body *in, *out; };
__device__ float table[64], scratch[64];

// CHECK: v.out[threadIdx.x] = __ldg(&v.in[threadIdx.x]);
// PTX-LABEL: .entry _Z7members
// PTX: ld.global.nc.f32
__global__ void members(Views v) { v.out[threadIdx.x] = v.in[threadIdx.x]; }

// CHECK: v.out[threadIdx.x] = cuahead::read_only(v.in[threadIdx.x]);
// PTX-LABEL: .entry _Z7structs
// PTX-COUNT-7: ld.global.nc
__global__ void structs(Bodies v) { v.out[threadIdx.x] = v.in[threadIdx.x]; }

// CHECK: scratch[threadIdx.x] = __ldg(&table[threadIdx.x]) + scratch[0];
// PTX-LABEL: .entry _Z6arrays
// PTX: ld.global.nc.f32
__global__ void arrays() { scratch[threadIdx.x] = table[threadIdx.x] + scratch[0]; }

// CHECK: v.out[threadIdx.x] = v.in[threadIdx.x + 1];
// PTX-LABEL: .entry _Z8overlaps
// PTX-NOT: ld.global.nc
__global__ void overlaps(Views v) { v.out[threadIdx.x] = v.in[threadIdx.x + 1]; }

int main() {
  float *a, *b;
  cudaMalloc(&a, 4096), cudaMalloc(&b, 4096);
  members<<<1, 32>>>({a, b});
  structs<<<1, 32>>>({(Body *)a, (Body *)b});
  arrays<<<1, 32>>>();
  overlaps<<<1, 32>>>({a, a});
}
