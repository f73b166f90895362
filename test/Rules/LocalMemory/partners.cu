// ptxas judges a helper in every kernel that calls it, together with the edits that it needs to gain.
// Only what the PTX shows is blamed for a frame.
//
// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// RUN: cuahead fix %t/k.cu --rules=local-memory --explain -- -arch=sm_90 > %t/report 2>&1
// RUN: FileCheck %s --check-prefix=SOURCE < %t/k.cu
// RUN: FileCheck %s --implicit-check-not="'innocent' (" --implicit-check-not="'taps' (" --implicit-check-not="'sine' (" < %t/report
// RUN: cuahead check %t/k.cu --rules=local-memory -- -arch=sm_90

// Neither edit gains alone.
// SOURCE: double sum_of(const Lists &lists, const int *chosen, int count) {
struct Lists { const double *list[40]; };
__device__ __noinline__ double sum_of(Lists lists, const int *chosen, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i)
    sum += lists.list[chosen[i]][threadIdx.x];
  return sum;
}
// SOURCE: void by_value(const __grid_constant__ Lists lists,
// CHECK-DAG: by_value({{.*}} stack {{[1-9][0-9]*}} -> 0,
__global__ void by_value(Lists lists, const int *chosen, int count, double *out) { *out = sum_of(lists, chosen, count); }

// One of its two kernels would spill.
// SOURCE: void gather(double *to, const double *in, int n) {
// CHECK-DAG: it is subscripted in 'gather', which stays as it is: in 'crowded' spills would rise
__device__ void gather(double *to, const double *in, int n) {
  for (int i = 0; i < n; ++i)
    to[i] = in[i * 32];
}
__global__ void roomy(const double *in, double *out, int n) {
  double a[24];
  gather(a, in, n);
  *out = a[0] + a[23];
}
__global__ void __launch_bounds__(1024, 2) crowded(const double *in, double *out, int n) {
  double a[24];
  gather(a, in, n);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 24; ++i)
    out[i * 32] = a[i];
}

// CHECK-DAG: 'guilty' (800 bytes
// CHECK-DAG: variable innocent: ptxas keeps it in registers already
struct Taps { float tap[20]; };
__device__ void mark(int *to, int j) { to[j] = 1; }
__global__ void blamed(Taps taps, int *io, int j) {
  int guilty[200] = {}, innocent[100] = {};
  mark(guilty, io[0]);
  mark(innocent, 3);
  io[1] = guilty[io[2]];
  io[2] = innocent[3];
  io[3] = taps.tap[j];
}

// CHECK-DAG: math routine 'sincos' keeps a small array
__global__ void angles(double *io) {
  double sine, cosine;
  sincos(*io, &sine, &cosine);
  *io = sine * cosine;
}
