// RUN: rm -rf %t && mkdir %t && cp %s %t/k.cu
// DEFINE: %{options} = --prefetch-into=l2 --prefetch-loops=all --prefetch-distance=8 -- -arch=sm_90
// RUN: cuahead fix %t %{options}
// RUN: grep -v '//' %t/k.cu | FileCheck %s
// RUN: nvcc -arch=sm_90 -ptx %t/k.cu -o - | FileCheck %s --check-prefix=PTX
// RUN: cuahead check %t %{options}

// Neighbours share one hint, and the loads stay read-only.
// CHECK: const int ahead = cuahead::from<int>(i).below(n).by(32).ahead(8);
// CHECK-NEXT: cuahead::prefetch_l2(a[i], &a[i + ahead * 32]) + a[i + 1];
// PTX-LABEL: .entry _Z7stencil
// PTX: ld.global.nc.f32
// PTX: prefetch.global.L2
__global__ void stencil(float *a, float *out, int n) {
  for (int i = threadIdx.x; i < n; i += 32)
    out[i] = a[i] + a[i + 1];
}

// The loop may end early, so `index[i + ahead]` must not be loaded.
// CHECK-LABEL: void search
// CHECK: if (a[cuahead::prefetch_l2(index[i], &index[i + ahead])] > 0)
__global__ void search(float *a, int *index, int *found, int n) {
  for (int i = 0; i < n; ++i)
    if (a[index[i]] > 0) {
      *found = i;
      break;
    }
}

// The address ahead is computed in the types of the original.
// CHECK-LABEL: void typed
// CHECK: &a[static_cast<size_t>(i + ahead) * pitch]
// CHECK: const auto k_ahead = static_cast<decltype(k)>(k - ahead * 3);
__global__ void typed(float *a, float *out, int pitch, int n) {
  for (int i = 0; i < n; ++i) {
    size_t row = i;
    out[i] = a[row * pitch];
  }
  unsigned char k = 0;
  for (int i = 0; i < n; ++i) {
    out[i] += a[k];
    k -= 3;
  }
}

int main() {
  float *a, *b;
  int *index;
  cudaMalloc(&a, 4096), cudaMalloc(&b, 4096), cudaMalloc(&index, 4096);
  stencil<<<1, 32>>>(a, b, 512);
  typed<<<1, 1>>>(a, b, 2, 512);
  search<<<1, 32>>>(a, index, (int *)b, 512);
}
