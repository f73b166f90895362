// RUN: rm -rf %t && mkdir %t && cp %s %t/k.cu
// DEFINE: %{options} = --rules=prefetch --prefetch-loops=all --prefetch-distance=4 -- -arch=sm_90 -DD=1
// RUN: cuahead fix %t %{options}
// RUN: grep -v '^//' %t/k.cu | FileCheck %s
// RUN: nvcc -arch=sm_90 -DD=1 -Werror all-warnings -c %t/k.cu -o %t/k.o --keep --keep-dir %t
// RUN: FileCheck %s --check-prefix=PTX < %t/k.ptx
// RUN: cuahead check %t/k.cu %{options}

// None of these loops stores, so none needs a launch. The header must also
// survive macros named like its template parameters.
#define N 64
#define REAL float

// CHECK-LABEL: void strided
// CHECK:      cuahead::prefetch<4>(
// CHECK-NEXT:   cuahead::from<int>(0).below(n).by(blockDim.x),
// CHECK:        return cuahead::values(a[i + threadIdx.x]);
// CHECK:        [&](int, REAL a_i) {
// CHECK-NEXT:   // Kept.
// CHECK-NEXT:   sum += a_i * a_i;
// CHECK-NEXT: });
// PTX-LABEL: .entry _Z7strided
// PTX-COUNT-4: ld.global.f32
// PTX: fma
__global__ void strided(REAL *a, REAL *out, int n) {
  REAL sum = 0;
#pragma unroll 2
  for (int i = 0; i < n; i += blockDim.x) {
    // Kept.
    sum += a[i + threadIdx.x] * a[i + threadIdx.x];
  }
  *out = sum;
}

// CHECK-LABEL: void rows
// CHECK: cuahead::contiguous(&a[threadIdx.x * n + j])
// PTX-LABEL: .entry _Z4rows
// PTX: ld.global.v4
__global__ void rows(float *a, float *out, int n) {
  float sum = 0;
  for (int j = 0; j < n; j++)
    sum += a[threadIdx.x * n + j];
  *out = sum;
}

// CHECK-LABEL: void gather
// CHECK:      for (i = n - 1; i >= 0;) {
// CHECK:        int k = index[i];
// CHECK:        if (!(k < 0))
// CHECK-NEXT:     a_batch[slot] = a[k];
// CHECK:        if (k < 0)
// CHECK-NEXT:     continue;
__global__ void gather(float *a, int *index, float *out, int n) {
  float sum = 0;
  int i;
  for (i = n - 1; i >= 0; --i) {
    int k = index[i];
    if (k < 0)
      continue;
    sum += a[k];
  }
  *out = sum + i;
}

// CHECK-LABEL: T walk
// CHECK: return cuahead::values(*p++);
// CHECK: T p_n) {
template <class T> __host__ __device__ T walk(const T *p, int n) {
  T sum = 0;
  while (n-- > 0)
    sum += *p++;
  return sum;
}
__global__ void walks(float *a, double *b, double *out) { *out = walk(a, N) + walk(b, N); }
float on_host(const float *a) { return walk(a, N); }
