// Thrust's vectors and pointers, apart (yes_*) and overlapping (no_*).
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90 -std=c++17 --extended-lambda

#include <thrust/device_vector.h>

#define T threadIdx.x

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}

namespace control {
__global__ void control_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n, 1), b(n);
  for (int i = 0; i < n; ++i) {
    control_kernel<<<1, 32>>>(thrust::raw_pointer_cast(a.data()), b.data().get());
    a.swap(b);
  }
}
}

namespace copied {
__global__ void copied_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n), b = a;
  copied_kernel<<<1, 32>>>(thrust::raw_pointer_cast(&a[0]), thrust::raw_pointer_cast(&*b.begin()));
}
}

namespace filled {
__global__ void filled_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a, b;
  a.resize(n);
  b.resize(n);
  thrust::fill(a.begin(), a.end(), 1);
  filled_kernel<<<1, 32>>>(a.data().get(), b.data().get());
}
}

namespace same_vector {
__global__ void same_vector_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n);
  same_vector_kernel<<<1, 32>>>(a.data().get(), thrust::raw_pointer_cast(&a[1]));
}
}

namespace by_reference {
__global__ void by_reference_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n), b(n);
  auto &out = n ? a : b;
  by_reference_kernel<<<1, 32>>>(a.data().get(), out.data().get());
}
}

namespace swapped {
__global__ void swapped_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n), b(n);
  float *in = a.data().get();
  std::swap(a, b);
  swapped_kernel<<<1, 32>>>(in, b.data().get());
}
}

namespace moved {
__global__ void moved_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n), b(n);
  float *in = a.data().get();
  b = std::move(a);
  moved_kernel<<<1, 32>>>(in, b.data().get());
}
}

namespace assigned_a_copy {
__global__ void assigned_a_copy_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n);
  const thrust::device_vector<float> b(n);
  float *in = a.data().get();
  a = std::move(b);
  assigned_a_copy_kernel<<<1, 32>>>(in, a.data().get());
}
}

namespace wrapped {
__global__ void wrapped_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  thrust::device_ptr<float> out(b);
  out = thrust::device_pointer_cast(a) + 1;
  wrapped_kernel<<<1, 32>>>(a, out.get());
}
}

namespace swapped_pointers {
__global__ void swapped_pointers_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  thrust::device_ptr<float> in(a), out(b);
  thrust::swap(in, out);
  swapped_pointers_kernel<<<1, 32>>>(a, out.get());
}
}

namespace found {
__global__ void found_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n);
  auto end = thrust::copy_n(a.begin(), 1, a.begin() + 1);
  found_kernel<<<1, 32>>>(a.data().get(), thrust::raw_pointer_cast(&*end));
}
}

namespace reversed {
__global__ void reversed_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  thrust::device_vector<float> a(n);
  reversed_kernel<<<1, 32>>>(a.data().get(), thrust::raw_pointer_cast(&*a.rbegin()));
}
}

int main(int n, char **) {
  control::run(n);
  copied::run(n);
  filled::run(n);
  same_vector::run(n);
  by_reference::run(n);
  swapped::run(n);
  moved::run(n);
  assigned_a_copy::run(n);
  wrapped::run(n);
  swapped_pointers::run(n);
  found::run(n);
  reversed::run(n);
}
