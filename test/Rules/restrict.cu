// RUN: rm -rf %t && mkdir %t && cp %s %t/k.cu
// RUN: cuahead fix %t --rules=restrict --explain -- -arch=sm_90 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: grep -v '//' %t/k.cu | FileCheck %s
// RUN: nvcc -arch=sm_90 -ptx %t/k.cu -o - | FileCheck %s --check-prefix=PTX
// RUN: nvcc -arch=sm_90 -Werror all-warnings -c %t/k.cu -o %t/k.o
// RUN: cuahead check %t --rules=restrict -- -arch=sm_90

#define REAL float
typedef float *Floats;

// CHECK: void scale(const float *__restrict__, float *__restrict__, int);
// CHECK: void scale(const float *__restrict__ in, float* __restrict__ out, int n) {
// PTX-LABEL: .entry _Z5scalePKfPfi
// PTX: ld.global.nc.f32
// WHY: note: no const: 'which' is overloaded
// WHY: nvcc: scale({{.*}}) on sm_90: read-only loads 0 -> 1
__global__ void scale(float *, float *, int);
__global__ void scale(float *in, float* out, int n) { out[n] = 2 * in[threadIdx.x]; }

// CHECK: float first(const float *row)
// CHECK: void carried(const REAL *__restrict__ in, REAL *__restrict__ out) {
// CHECK-NEXT: const REAL *row = in + 4 * threadIdx.x;
// CHECK-NEXT: auto next = row + 1;
// CHECK-NEXT: reinterpret_cast<const float2 *>(row)->y
__device__ float first(float *row) { return row[0]; }
__global__ void carried(REAL *in, REAL out[]) {
  REAL *row = in + 4 * threadIdx.x;
  auto next = row + 1;
  out[threadIdx.x] = first(row) + *next + reinterpret_cast<float2 *>(row)->y;
}

// CHECK: void generic(const T *__restrict__ in, T *__restrict__ out)
template <class T> __global__ void generic(T *in, T *out) { out[1] = in[threadIdx.x]; }

// CHECK: void picks(float *__restrict__ in, float *__restrict__ out)

__device__ float which(float *p) { return p[0]; }
__device__ float which(const float *p) { return p[1]; }
__global__ void picks(float *in, float *out) { out[0] = which(in); }

// CHECK: void hidden(Floats __restrict__ in, float *__restrict__ out)
__global__ void hidden(Floats in, float *out) { out[0] = in[1]; }

// CHECK: void pointed(float *__restrict__ in, float *__restrict__ out)
__global__ void pointed(float *in, float *out) { out[0] = in[1]; }

// CHECK: void moved(float *in, float *
__global__ void moved(float *in, float *other, float *out) {
  if (threadIdx.x)
    in = other;
  out[0] = in[1];
}

// CHECK: void bound(float *in, float *__restrict__ out)
__device__ void skip(float *&p) { ++p; }
__global__ void bound(float *in, float *out) { skip(in); out[0] = in[1]; }

// CHECK: DEFINE(made)
#define DEFINE(name) __global__ void name(float *in, float *out) { out[0] = in[1]; }
DEFINE(made)

// CHECK: void unwanted(float *in, float *out)
// cuahead: off
__global__ void unwanted(float *in, float *out) { out[0] = in[1]; }

int main() {
  float *a, *b, *c;
  cudaMalloc(&a, 4096), cudaMalloc(&b, 4096), cudaMalloc(&c, 4096);
  scale<<<1, 32>>>(a, b, 1);
  carried<<<1, 32>>>(a, b);
  generic<<<1, 32>>>(a, b);
  generic<<<1, 32>>>((int *)a, (int *)b);
  picks<<<1, 32>>>(a, b);
  hidden<<<1, 32>>>(a, b);
  void (*kernel)(float *, float *) = pointed;
  kernel<<<1, 32>>>(a, b);
  moved<<<1, 32>>>(a, b, c);
  bound<<<1, 32>>>(a, b);
  made<<<1, 32>>>(a, b);
  unwanted<<<1, 32>>>(a, b);
}
