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

// `__ldg` would load all 16 bytes at once, from an address that is not aligned to them.
typedef float4 __attribute__((aligned(4))) loose4;
struct Loose { const loose4 *in; float *out; };
// CHECK: loose4 row = v.in[threadIdx.x];
// PTX-LABEL: .entry _Z9unaligned
// PTX-NOT: .v4.f32
__global__ void unaligned(Loose v) {
  loose4 row = v.in[threadIdx.x];
  v.out[threadIdx.x] = row.x + row.y + row.z + row.w;
}

int main() {
  float *a, *b;
  cudaMalloc(&a, 4096), cudaMalloc(&b, 4096);
  members<<<1, 32>>>({a, b});
  structs<<<1, 32>>>({(Body *)a, (Body *)b});
  unaligned<<<1, 32>>>({(loose4 *)(a + 1), b});
  arrays<<<1, 32>>>();
  overlaps<<<1, 32>>>({a, a});
}
