// Loads and stores as a base plus a polynomial, in bytes.
//
// RUN: cuahead dump %s --accesses | FileCheck %s --match-full-lines

struct Item {
  float weight;
  int link;
};

__global__ void affine(const float *in, float *out, Item *items, int n) {
  int t = threadIdx.x;
  const float *row = in + t * n;
  for (int i = 0; i < n; i += 2) {
    // CHECK: store out[i * n + t]: out + 4*threadIdx.x + 4*i*n, modulo 2^34
    // CHECK: load row[i + 1]: in + 4*threadIdx.x*n + 4*i + 4, modulo 2^34, stride 8
    out[i * n + t] = row[i + 1];
    // CHECK: update items[i].link: items + 8*i + 4, stride 16
    items[i].link += 1;
    // CHECK: store out[4 * i - j]: out + -4*j + 16*i, stride -4
    for (int j = 0; j < 4; ++j) out[4 * i - j] = 0;
  }
}

__global__ void wrapping(float *a, unsigned n, long far) {
  for (unsigned i = 0; i < n; ++i) {
    // CHECK: store a[i - 1]: a + 4*i + -4, modulo 2^34, stride 4
    a[i - 1] = 0;
    // CHECK: store a[int(far + i)]: a + 4*far + 4*i, modulo 2^34, stride 4
    a[int(far + i)] = 0;
    // CHECK: store a[(unsigned char)i]: a + 4*{i}, irregular
    a[(unsigned char)i] = 0;
    // CHECK: store a[size_t(i) + 1]: a + 4*i + 4, stride 4
    a[size_t(i) + 1] = 0;
  }
}

__global__ void irregular(float *a, const int *index, int n) {
  int at = 0;
  for (int i = 0; i < n; ++i) {
    // CHECK: store a[index[i]]: a + 4*{index[i]}, irregular
    // CHECK: load index[i]: index + 4*i, stride 4
    a[index[i]] = 0;
    // CHECK: store a[at]: a + 4*{at}, irregular
    a[at] = 0;
    at = at * 2 + 1;
  }
}

template <int Stride> __global__ void generic(float *a, int n) {
  // CHECK: store a[i * Stride]: a + 12*i, in this instance, stride 12
  for (int i = 0; i < n; ++i) a[i * Stride] = 0;
}
template __global__ void generic<3>(float *, int);
