// Arrays that helpers, functors, lambdas and methods subscript.
//
// RUN: bash %S/Inputs/loses-frames.sh %s %t | FileCheck %s

const int MOST = 12;

// The callers' arrays have one length, which the helper can name.
// CHECK:      void powers(double (&)[MOST], double (&)[MOST], double, int);
__device__ void powers(double *, double *, double, int);
// CHECK:      void powers(double (&up)[MOST], double (&down)[MOST], double x, int n) {
// CHECK:      #pragma unroll
// CHECK-NEXT: for (int i = 1; i < n && i < MOST; ++i) {
__device__ void powers(double* up, double *__restrict__ down, double x, int n) {
  up[0] = down[0] = 1;
  for (int i = 1; i < n; ++i) {
    up[i] = up[i - 1] * x;
    down[i] = down[i - 1] / x;
  }
}

// CHECK-LABEL: void series(
__global__ void series(const double *in, double *out, int n) {
  double up[MOST], down[MOST], sum = 0;
  powers(up, down, in[threadIdx.x], n);
  // CHECK: for (int i = 0; i < MOST && (i % 4 || i < n); ++i) if (i < n)
  for (int i = 0; i < n; ++i)
    sum += up[i] * in[i] + down[i];
  *out = sum;
}

// The pointer to global memory beside it stays.
// CHECK:      double pick(const double (&values)[4], const int *order) {
// CHECK-NEXT: return cuahead::get(values, order[threadIdx.x]);
static __device__ double pick(const double values[], const int *order) {
  return values[order[threadIdx.x]];
}

// CHECK: double twice(const double (&values)[4], const int *order) {
static __device__ double twice(const double *values, const int *order) {
  return 2 * pick(values, order);
}

__global__ void handed_on(const double *in, const int *order, double *out) {
  double a[4] = {in[0], in[32], in[64], in[96]};
  *out = twice(a, order) + pick(a, order + 32);
}

// Lengths that differ make it a template.
// CHECK:      template <int bins_length>
// CHECK-NEXT: __device__ void count(long (&bins)[bins_length], int at) { ++cuahead::at(bins, at); }
__device__ void count(long *bins, int at) { ++bins[at]; }

__global__ void two_lengths(const int *in, long *out) {
  long few[3] = {}, many[6] = {};
  count(few, in[0]);
  count(many, in[1]);
  *out = few[1] + many[4];
}

// CHECK:      template <int Order> struct Spread {
// CHECK-NEXT: template <int w_length>
// CHECK-NEXT: void operator()(double (&w)[w_length], double x, int shift) const {
// CHECK-NEXT: cuahead::at(w, shift) = x;
template <int Order> struct Spread {
  __device__ void operator()(double *w, double x, int shift) const {
    w[shift] = x;
    w[shift + 1] = 1 - x;
  }
};

template <int Order> __global__ void functor(const double *in, double *out, int shift) {
  double w[Order + 2] = {};
  Spread<Order>()(w, *in, shift);
  for (int i = 0; i < Order + 2; ++i)
    out[i] = w[i];
}
template __global__ void functor<2>(const double *, double *, int);
template __global__ void functor<3>(const double *, double *, int);

// CHECK-LABEL: void lambdas(
__global__ void lambdas(const double *in, double *out, int j) {
  double given[4] = {}, captured[4] = {};
  // CHECK: auto set = [](double (&to)[4], int at, double x) { cuahead::at(to, at) = x; };
  auto set = [](double *to, int at, double x) { to[at] = x; };
  // CHECK: auto add = [&](int at) { cuahead::at(captured, at) += in[at]; };
  auto add = [&](int at) { captured[at] += in[at]; };
  set(given, j, *in);
  add(j);
  *out = given[1] + captured[2];
}

// References and methods know the length already.
// CHECK: void swap_in(double (&a)[4], int j) { cuahead::at(a, j) = a[0]; }
__device__ void swap_in(double (&a)[4], int j) { a[j] = a[0]; }

struct Stack {
  int size;
  double items[MOST];
  // CHECK: void push(double x) { cuahead::at(items, size++) = x; }
  __device__ void push(double x) { items[size++] = x; }
  __device__ double total() const {
    double sum = 0;
    // CHECK: for (int i = 0; i < count && i < MOST; ++i)
    const int count = size;
    for (int i = 0; i < count; ++i)
      sum += items[i];
    return sum;
  }
};

// CHECK: double top(const Stack *stack) { return cuahead::get(stack->items, stack->size - 1); }
__device__ double top(const Stack *stack) { return stack->items[stack->size - 1]; }

__global__ void objects(const double *in, double *out, int j) {
  double a[4] = {in[0], in[32], in[64], in[96]};
  swap_in(a, j);
  Stack stack = {};
  for (int i = 0; i < j; ++i)
    if (in[i] > 0)
      stack.push(in[i]);
  *out = a[2] + stack.total() + top(&stack);
}
