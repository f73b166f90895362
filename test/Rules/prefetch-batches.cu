// RUN: rm -rf %t && mkdir %t && grep -v '^//' %s > %t/k.cu
// DEFINE: %{options} = --rules=prefetch --no-verify -- -arch=sm_90
// RUN: cuahead fix %t %{options} | FileCheck %s --check-prefix=REPORT
// RUN: FileCheck %s < %t/k.cu
// RUN: nvcc -arch=sm_90 -Werror all-warnings -c %t/k.cu -o %t/k.o --keep --keep-dir %t
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=.local < %t/k.ptx
// RUN: cuahead check %t/k.cu %{options}

// No kernel here has a launch in sight, and the user promises nothing.

// REPORT: load 'x[at + i]' for 4 iterations at once, after a test for overlap [prefetch]
// CHECK-LABEL: void tested
// CHECK:      for (int i = threadIdx.x; i < n;) {
// CHECK:        cuahead::apart<4>(cuahead::stores(&y[at + i], blockDim.x),
// CHECK:        const int first = i;
// CHECK-NEXT:   float x_batch[4];
// CHECK:          x_batch[k] = x[at + i];
// CHECK-NEXT:   i = first;
// CHECK:        for (int k = 0; k < 4 && k < batch && i < n; ++k, i += blockDim.x)
// CHECK-NEXT: {{^}}      y[at + i] = 2 * x_batch[k];
__global__ void tested(const float *x, float *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[at + i] = 2 * x[at + i];
}

// REPORT: load 'x[i]' for 4 iterations at once [prefetch, assumed]
// CHECK-LABEL: void promised
// CHECK-NOT: apart
// CHECK: x_batch[k] = x[i];
// PTX-LABEL: .entry _Z8promised
// PTX: ld.global
// PTX-NOT: st.global
// PTX: ld.global
// PTX-NOT: st.global
// PTX: ld.global
// PTX-NOT: st.global
// PTX: ld.global
// PTX: st.global
__global__ void promised(const float *__restrict__ x, float *__restrict__ y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[i] = 2 * x[i];
}

// REPORT: load 'x[i]' for 4 iterations at once [prefetch]
// CHECK-LABEL: void in_place
// CHECK-NOT: apart
// CHECK: x[i] = sqrtf(x_batch[k]);
__global__ void in_place(float *x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] = sqrtf(x[i]);
}

// CHECK-LABEL: void held
// CHECK:      cuahead::stores(&out[j], 0)
// CHECK:      float out_held = out[j];
// CHECK:        out_held += a_batch[k];
// CHECK-NEXT: out[j] = out_held;
__global__ void held(const float *a, float *out, int rows, int width) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < rows; ++i)
    out[j] += a[i * width + j];
}

// CHECK-LABEL: void second_pointer
// CHECK: cuahead::loads(p, width)
// CHECK: _batch[k] = *p;
__global__ void second_pointer(const float *p, float *y, int rows, int width) {
  p += threadIdx.x;
  for (int i = 0; i < rows; ++i, p += width)
    y[i * width + threadIdx.x] = *p;
}

// CHECK-LABEL: void in_steps
// CHECK: cuahead::stores(&y[i * width + threadIdx.x], width)
__global__ void in_steps(const float *x, float *y, int rows, int width) {
  int j = 0;
  for (int i = 0; i < rows; ++i) {
    j = i;
    j = j * width + threadIdx.x;
    y[j] = x[i * width + threadIdx.x];
  }
}

// The second step's load needs what the first step made, so it stays in its step.
// CHECK-LABEL: void load_in_step
// CHECK:      j = j * width + index[j];
// CHECK-NEXT: x_batch[k] = x[j];
__global__ void load_in_step(const float *x, const int *index, float *y, int n, int width) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    int j = i;
    j = j * width + index[j];
    sum += x[j];
  }
  y[threadIdx.x] = sum;
}

// CHECK-LABEL: float helper
// CHECK: _batch[k] = __ldg(x + i);
__device__ float helper(const float *x, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    sum += __ldg(x + i);
  return sum;
}
__global__ void helped(const float *x, float *y, int n) { y[threadIdx.x] = helper(x, n); }

// CHECK-LABEL: void accessed
// CHECK: _batch[k] = x[i];
struct Strided {
  float *data;
  int stride;
  __device__ float &operator[](int i) const { return data[i * stride]; }
};
__global__ void accessed(Strided x, float *y, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    sum += x[i];
  y[threadIdx.x] = sum;
}

// The sum is read under another name, so it stays in memory.
// CHECK-LABEL: void shared_sum
// CHECK-NOT: _held
// CHECK: *own += x_batch[k];
__global__ void shared_sum(const float *x, float *y, int n) {
  __shared__ float sums[256];
  float *own = sums + threadIdx.x;
  *own = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    *own += x[i];
    y[i] = sums[threadIdx.x];
  }
}

// CHECK-LABEL: void pitched
// CHECK: cuahead::bytes(pitch)
// CHECK: *p = last = p_batch[k] + last;
__global__ void pitched(float *image, int rows, int pitch) {
  float *p = image + threadIdx.x, last = *p;
  for (int row = 1; row < rows; ++row) {
    p = (float *)((char *)p + pitch);
    *p = last = *p + last;
  }
}

// An instance that discards the loop has no say in it.
// CHECK-LABEL: void optional
// CHECK: x_batch[k] = x[i];
template <bool Adds> __global__ void optional(const float *x, float *y, int n) {
  float sum = 0;
  if constexpr (Adds)
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += x[i];
  y[threadIdx.x] = sum;
}
template __global__ void optional<true>(const float *, float *, int);
template __global__ void optional<false>(const float *, float *, int);

// A batch leaves the initialiser where it is, so a macro may write it.
// CHECK-LABEL: void macro_start
// CHECK: for (FROM(i, threadIdx.x) i < n;) {
// CHECK: y[i] = x_batch[k];
#define FROM(name, first) int name = first;
__global__ void macro_start(const float *x, float *y, int n) {
  for (FROM(i, threadIdx.x) i < n; i += blockDim.x) y[i] = x[i];
}

// A pitch need not be a whole number of these elements.
// CHECK-LABEL: void plane
// CHECK: cuahead::bytes(((const char *)&image(threadIdx.x, 1)
struct Pair {
  float first, second;
};
struct Plane {
  char *bytes;
  size_t pitch;
  __device__ Pair &operator()(int x, int y) const { return ((Pair *)(bytes + y * pitch))[x]; }
};
__global__ void plane(Plane image, int rows, int delay) {
  for (int y = delay; y < rows; ++y) image(threadIdx.x, y) = image(threadIdx.x, y - delay);
}

// The first of these two loads is of another element.
// CHECK-LABEL: void grandparent
// CHECK: at = up[at];
// CHECK: up_batch[k] = up[at];
// CHECK: at = up[at];
// CHECK: y[i] = up_batch[k] - at;
__global__ void grandparent(const int *__restrict__ up, int *y, int n, bool twice) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    int at = i;
    if (twice) at = up[at];
    y[i] = up[at] - at;
  }
}

// CHECK-LABEL: void signs_and_braces
// CHECK: cuahead::stores(&y[{{\(?column\)?}} + i * -pitch], -(-pitch))
__global__ void signs_and_braces(const float *x, float *y, int n, int pitch, int column) {
  for (int i = n; i > 0; --i) {
    const int start{column};
    y[start + i * -pitch] = x[i * n + threadIdx.x];
  }
}
