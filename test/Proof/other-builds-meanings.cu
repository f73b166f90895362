// Another build gives a name or a type another meaning, and then each of these
// launches passes one buffer twice.
//
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s

#include <array>
#include <type_traits>

#ifdef IN_PLACE
#define COUNT 1
typedef double real;
#else
#define COUNT 2
typedef float real;
#endif

static float *fresh() {
  float *p = nullptr;
  cudaMalloc(&p, 64);
  return p;
}

namespace class_by_alias {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct FreshBuffer { float *data; FreshBuffer(float *) : data(fresh()) {} };
struct ViewBuffer { float *data; ViewBuffer(float *given) : data(given) {} };
#ifdef IN_PLACE
using Buffer = ViewBuffer;
#else
using Buffer = FreshBuffer;
#endif
void run() {
  float *a = fresh();
  Buffer made(a);
  k<<<1, 1>>>(a, made.data);
}
}

namespace class_by_macro {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct FreshBlock { float *data; FreshBlock(float *) : data(fresh()) {} };
struct ViewBlock { float *data; ViewBlock(float *given) : data(given) {} };
#ifdef IN_PLACE
#define BLOCK ViewBlock
#else
#define BLOCK FreshBlock
#endif
void run() {
  float *a = fresh();
  BLOCK made(a);
  k<<<1, 1>>>(a, made.data);
}
}

namespace class_by_constant {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct FreshTile { float *data; FreshTile(float *) : data(fresh()) {} };
struct ViewTile { float *data; ViewTile(float *given) : data(given) {} };
using Tile = std::conditional_t<COUNT == 1, ViewTile, FreshTile>;
void run() {
  float *a = fresh();
  Tile made(a);
  k<<<1, 1>>>(a, made.data);
}
}

namespace constructor_by_type {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Field {
  float *data;
  Field(float *, float) : data(fresh()) {}
  Field(float *given, double) : data(given) {}
};
void run() {
  float *a = fresh();
  Field made(a, real(1));
  k<<<1, 1>>>(a, made.data);
}
}

namespace dynamic_type {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Copying { virtual float *to(float *) { return fresh(); } };
struct Sharing : Copying { float *to(float *given) override { return given; } };
#ifndef POLICY
#define POLICY Copying
#endif
void run() {
  float *a = fresh();
  Copying *policy = new POLICY;
  k<<<1, 1>>>(a, policy->to(a));
}
}

namespace namespace_by_macro {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
namespace lean { float *extra(float *given) { return given; } }
namespace roomy { float *extra(float *) { return fresh(); } }
#ifdef IN_PLACE
#define FLAVOUR lean
#else
#define FLAVOUR roomy
#endif
using namespace FLAVOUR;
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, extra(a));
}
}

namespace constant_by_alias {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
namespace small { constexpr bool reuse = true; }
namespace large { constexpr bool reuse = false; }
#ifdef IN_PLACE
namespace settings = small;
#else
namespace settings = large;
#endif
void run() {
  float *a = fresh(), *b = fresh();
  k<<<1, 1>>>(a, settings::reuse ? a : b);
}
}

namespace constant_by_function {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
constexpr bool saves() {
#ifdef IN_PLACE
  return true;
#else
  return false;
#endif
}
constexpr bool Saves = saves();
void run() {
  float *a = fresh(), *b = fresh();
  k<<<1, 1>>>(a, Saves ? a : b);
}
}

namespace size_of_array {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
float weights[COUNT];
void run() {
  float *a = fresh(), *b = fresh();
  k<<<1, 1>>>(a, sizeof(weights) == 4 ? a : b);
}
}

namespace size_of_class {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Cell { real value; };
void run() {
  float *a = fresh(), *b = fresh();
  k<<<1, 1>>>(a, sizeof(Cell) == 8 ? a : b);
}
}

namespace size_of_library_array {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
std::array<int, COUNT> lanes;
void run() {
  float *a = fresh(), *b = fresh();
  k<<<1, 1>>>(a, lanes.size() == 1 ? a : b);
}
}

namespace allocator_by_flag {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifndef ALLOCATE
#define ALLOCATE cudaMalloc
#endif
void run() {
  float *a, *b;
  ALLOCATE(&a, 64);
  ALLOCATE(&b, 64);
  k<<<1, 1>>>(a, b);
}
}

namespace variable_by_flag {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifndef TARGET
#define TARGET b
#endif
void run() {
  float *a = fresh(), *b = fresh();
  k<<<1, 1>>>(a, TARGET);
}
}

namespace capture {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
#define CAPTURE &
#else
#define CAPTURE =
#endif
void run() {
  float *a = fresh(), *b = fresh();
  [CAPTURE]() mutable { b = a; }();
  k<<<1, 1>>>(a, b);
}
}

namespace apart {
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in'
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef PORTED
#define gpuMalloc hipMalloc
#define INLINE inline
#else
#define gpuMalloc cudaMalloc
#define INLINE static __forceinline__
#endif
INLINE real *reserve() {
  real *made = nullptr;
  gpuMalloc(&made, COUNT * sizeof(real));
  return made;
}
void run() { k<<<1, 1>>>((float *)reserve(), (float *)reserve()); }
}

int main() {
  class_by_alias::run();
  class_by_macro::run();
  class_by_constant::run();
  constructor_by_type::run();
  dynamic_type::run();
  namespace_by_macro::run();
  constant_by_alias::run();
  constant_by_function::run();
  size_of_array::run();
  size_of_class::run();
  size_of_library_array::run();
  allocator_by_flag::run();
  variable_by_flag::run();
  capture::run();
  apart::run();
}
