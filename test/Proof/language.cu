// What C++ does without being asked: each of these launches may pass one buffer twice.
//
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 -rdc=true | FileCheck %s

#include <cstdint>
#include <vector>

#define BODY { out[0] = 1, out[1] = in[0]; }

static float *fresh() {
  float *p = nullptr;
  cudaMalloc(&p, 64);
  return p;
}

namespace argument_order {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *current;
static float *advance() { return current = fresh(); }
void run() { current = fresh(), k<<<1, 1>>>(current, advance()); }
}

namespace bits_in_a_double {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) BODY
void run() {
  float *a = fresh();
  double bits = __builtin_bit_cast(double, a), same = +bits;
  k<<<1, 1>>>(a, __builtin_bit_cast(float *, same));
}
}

namespace tagged_pointer {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
void run() {
  float *a = fresh();
  struct { uint64_t tag : 4, address : 60; } tagged;
  tagged.address = (uintptr_t)a, tagged.tag = 1;
  k<<<1, 1>>>(a, (float *)(uintptr_t)tagged.address);
}
}

namespace captured_index {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
void run() {
  float *both[2] = {fresh(), fresh()};
  int chosen;
  cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(&chosen, fresh(), 4, cudaMemcpyDeviceToHost);
  chosen = 0;
  cudaGraphLaunch(nullptr, 0);
  k<<<1, 1>>>(both[chosen], both[1]);
}
}

namespace child_launch {
// CHECK: [[@LINE+2]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
union Any { float *floats; int *integers; };
__global__ void k(float *in, Any out) { out.floats[0] = 1, out.floats[1] = in[0]; }
__global__ void parent(float *a) { k<<<1, 1>>>(a, {a}); }
void run() { parent<<<1, 1>>>(fresh()); }
}

namespace own_delete {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *first, *second;
struct Node { static void operator delete(void *) { second = first; } };
void run() {
  first = fresh(), second = fresh();
  delete new Node;
  k<<<1, 1>>>(first, second);
}
}

namespace constants_come_first {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
struct Pool {
  static float *base;
  float *own = base = fresh();
} pool;
float *Pool::base = nullptr;
void run() { k<<<1, 1>>>(Pool::base, pool.own); }
}

namespace constructor_try {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static int fail() { throw 1; }
struct Fragile {
  int member;
  Fragile(float *a) try : member(fail()) {} catch (...) { k<<<1, 1>>>(a, a); }
};
void run() {
  k<<<1, 1>>>(fresh(), fresh());
  try { Fragile made(fresh()); } catch (int) {}
}
}

namespace emplaced {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) BODY
static float **watched;
struct Watcher { Watcher(float *&p) { watched = &p; } };
void run() {
  float *a;
  std::vector<Watcher> all;
  all.emplace_back(a);
  a = fresh();
  k<<<1, 1>>>(a, *watched);
}
}

namespace exception_destructor {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *first, *second;
struct Problem { ~Problem() { second = first; } };
void run() {
  first = fresh();
  try { throw Problem(); } catch (Problem &) { second = fresh(); }
  k<<<1, 1>>>(first, second);
}
}

namespace at_exit {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *first, *second;
static struct Flush { ~Flush() { k<<<1, 1>>>(first, second); } } flush;
static struct Reset { ~Reset() { second = first; } } reset;
void run() { first = fresh(), second = fresh(); }
}

namespace captured_array {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) BODY
struct Handle {
  float *p;
  Handle(float *p) : p(p) {}
  Handle(const Handle &other) : p(other.p) {}
};
void run() {
  float *a = fresh();
  Handle handles[] = {a, a};
  k<<<1, 1>>>(a, [handles] { return handles[0].p; }());
}
}

namespace converted_at_launch {
// CHECK: [[@LINE+2]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
struct View { float *p; View(size_t address) : p((float *)address) {} };
__global__ void k(float *in, View out) { out.p[0] = 1, out.p[1] = in[0]; }
void run() {
  float *a = fresh();
  cudaLaunchConfig_t shape = {1, 1};
  cudaLaunchKernelEx(&shape, k, a, (size_t)a);
}
}

namespace copied_at_launch {
// CHECK: [[@LINE+6]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
struct View {
  float *p, *device;
  View(float *host, float *device) : p(host), device(device) {}
  __host__ __device__ View(const View &other) : p(other.device), device(other.device) {}
};
__global__ void k(float *in, View out) { out.p[0] = 1, out.p[1] = in[0]; }
void run() {
  float *a = fresh();
  View view(fresh(), a);
  cudaLaunchConfig_t shape = {1, 1};
  cudaLaunchKernelEx(&shape, k, a, view);
}
}

namespace elided_copy {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
struct Owner {
  float *p = fresh();
  Owner() {}
  Owner(const Owner &) {}
};
static Owner make(float *&raw) {
  Owner made;
  raw = made.p;
  return made;
}
void run() {
  float *raw;
  Owner owner = make(raw);
  k<<<1, 1>>>(raw, owner.p);
}
}

namespace new_throws {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
void run() {
  float *a = fresh(), *out = a;
  try { delete[] new char[1ull << 50], out = fresh(); } catch (std::bad_alloc &) {}
  k<<<1, 1>>>(a, out);
}
}

namespace each_thread {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *own;
#pragma omp threadprivate(own)
void run() {
  float *a = fresh();
#pragma omp parallel
  own = a;
  own = fresh();
#pragma omp parallel
  k<<<1, 1>>>(a, own);
}
}

namespace initialised_late {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *current;
thread_local float *own = current;
void run() { current = fresh(), k<<<1, 1>>>(own, current); }
}

namespace apart {
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in'
__global__ void k(float *in, float *out) BODY
void run() { k<<<1, 1>>>(fresh(), fresh()); }
}

int main() {
  argument_order::run();
  bits_in_a_double::run();
  tagged_pointer::run();
  captured_index::run();
  child_launch::run();
  own_delete::run();
  constants_come_first::run();
  constructor_try::run();
  emplaced::run();
  exception_destructor::run();
  at_exit::run();
  captured_array::run();
  converted_at_launch::run();
  copied_at_launch::run();
  elided_copy::run();
  new_throws::run();
  each_thread::run();
  initialised_late::run();
  apart::run();
}
