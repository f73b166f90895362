// Another build declares something otherwise, and then each of these launches
// passes one buffer twice.
//
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s

static float *fresh() {
  float *p = nullptr;
  cudaMalloc(&p, 64);
  return p;
}

namespace skipped_specialisation {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
template <class T> T *target(T *) { return fresh(); }
#ifdef IN_PLACE
template <> float *target<float>(float *given) { return given; }
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, target(a));
}
}

namespace compiled_specialisation {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
template <class T> T *result(T *given) { return given; }
#ifndef IN_PLACE
template <> float *result<float>(float *) { return fresh(); }
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, result(a));
}
}

namespace compiled_overload {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
float *spare(const float *given) { return const_cast<float *>(given); }
#ifndef IN_PLACE
float *spare(float *) { return fresh(); }
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, spare(a));
}
}

namespace other_parameter_names {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
void prepare(float **first, float **second) { *second = *first; }
#else
void prepare(float **, float **) {}
#endif
void run() {
  float *a = fresh(), *b = fresh();
  prepare(&a, &b);
  k<<<1, 1>>>(a, b);
}
}

namespace reference_parameter {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
void adjust(int &which) { which = 0; }
#else
void adjust(int which) {}
#endif
void run() {
  float *all[] = {fresh(), fresh()};
  int second = 1;
  adjust(second);
  k<<<1, 1>>>(all[0], all[second]);
}
}

namespace reference_by_macro {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
#define PASSED &
#else
#define PASSED
#endif
void follow(float *leader, float *PASSED follower) { follower = leader; }
void run() {
  float *a = fresh(), *b = fresh();
  follow(a, b);
  k<<<1, 1>>>(a, b);
}
}

namespace renamed_function {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
float *same(float *given) { return given; }
float *another(float *) { return fresh(); }
#ifdef IN_PLACE
#define another same
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, another(a));
}
}

namespace macro_for_a_function {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
float *itself(float *given) { return given; }
float *scratch(float *) { return fresh(); }
#ifdef IN_PLACE
#define OUTPUT_FOR itself
#else
#define OUTPUT_FOR scratch
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, OUTPUT_FOR(a));
}
}

namespace skipped_using {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
namespace fast {
float *sink(float *given) { return given; }
}
float *sink(const float *) { return fresh(); }
#ifdef IN_PLACE
using fast::sink;
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, sink(a));
}
}

namespace other_base {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Reuses { float *output(float *given) { return given; } };
struct Allocates { float *output(float *) { return fresh(); } };
#ifdef IN_PLACE
struct Strategy : Reuses {};
#else
struct Strategy : Allocates {};
#endif
void run() {
  float *a = fresh();
  Strategy chosen;
  k<<<1, 1>>>(a, chosen.output(a));
}
}

namespace skipped_class_specialisation {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Keeps { static float *get(float *given) { return given; } };
template <class T> struct Traits { static T *get(T *) { return fresh(); } };
#ifdef IN_PLACE
template <> struct Traits<float> : Keeps {};
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, Traits<float>::get(a));
}
}

namespace compiled_class_specialisation {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
template <class T> struct Choice { static T *pick(T *given) { return given; } };
#ifndef IN_PLACE
template <> struct Choice<float> { static float *pick(float *) { return fresh(); } };
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, Choice<float>::pick(a));
}
}

namespace compiled_copy_constructor {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Deep {
  float *data = fresh();
  Deep() = default;
#ifndef IN_PLACE
  Deep(const Deep &) {}
#endif
};
void run() {
  Deep a, b = a;
  k<<<1, 1>>>(a.data, b.data);
}
}

namespace compiled_assignment {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Owner {
  float *data = fresh();
#ifndef IN_PLACE
  Owner &operator=(const Owner &) { return *this; }
#endif
};
void run() {
  Owner a, b;
  b = a;
  k<<<1, 1>>>(a.data, b.data);
}
}

namespace skipped_destructor {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Guard {
  float **slot, *value;
#ifdef IN_PLACE
  ~Guard() { *slot = value; }
#endif
};
void run() {
  float *a = fresh(), *b = fresh();
  { Guard restore{&b, a}; }
  k<<<1, 1>>>(a, b);
}
}

namespace compiled_override {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Stage { virtual float *next(float *given) { return given; } };
struct Buffered : Stage {
#ifndef IN_PLACE
  float *next(float *) override { return fresh(); }
#endif
};
void run() {
  Buffered made;
  Stage &stage = made;
  float *a = fresh();
  k<<<1, 1>>>(a, stage.next(a));
}
}

namespace compiled_hiding_method {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Plain { float *space(float *given) { return given; } };
struct Padded : Plain {
#ifndef IN_PLACE
  float *space(float *) { return fresh(); }
#endif
};
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, Padded().space(a));
}
}

namespace member_order {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Three {
  float *from;
#ifndef IN_PLACE
  float *to;
#endif
  float *unused;
#ifdef IN_PLACE
  float *to;
#endif
};
void run() {
  float *a = fresh();
  Three all{a, fresh(), a};
  k<<<1, 1>>>(all.from, all.to);
}
}

namespace leading_member {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
struct Arguments {
#ifdef IN_PLACE
  float *halo;
#endif
  float *left, *right, *rest;
};
void run() {
  float *a = fresh();
  Arguments all{fresh(), a, a};
  k<<<1, 1>>>(all.left, all.right);
}
}

namespace union_by_macro {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
#define STORAGE union
#else
#define STORAGE struct
#endif
STORAGE Both { float *input, *outcome; };
void run() {
  Both both;
  both.input = fresh();
  both.outcome = fresh();
  k<<<1, 1>>>(both.input, both.outcome);
}
}

namespace static_by_macro {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
#define CACHED static
#else
#define CACHED
#endif
float *workspace() {
  CACHED float *made = fresh();
  return made;
}
void run() { k<<<1, 1>>>(workspace(), workspace()); }
}

namespace local_reference_by_macro {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
#define SAVED(T) T &
#else
#define SAVED(T) T
#endif
void run() {
  float *current = fresh();
  SAVED(float *) previous = current;
  current = fresh();
  k<<<1, 1>>>(previous, current);
}
}

namespace hiding_local {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
void run() {
  float *a = fresh(), *b = a;
  {
#ifndef IN_PLACE
    float *b = fresh();
#endif
    k<<<1, 1>>>(a, b);
  }
}
}

namespace pasted_name {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}mentioned in an inactive #if branch
__global__ void step_1(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#define STEP(n) step_##n
void run() {
  float *a = fresh();
  step_1<<<1, 1>>>(a, fresh());
#ifdef IN_PLACE
  STEP(1)<<<1, 1>>>(a, a);
#endif
}
}

namespace pasted_from_a_flag {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}mentioned in an inactive #if branch
__global__ void sweep_1(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifndef VERSION
#define VERSION 2
#endif
#define PASTE(head, tail) head##tail
#define JOIN(head, tail) PASTE(head, tail)
__global__ void sweep_2(float *, float *) {}
void run() {
  float *p = fresh();
  sweep_1<<<1, 1>>>(p, fresh());
  JOIN(sweep_, VERSION)<<<1, 1>>>(p, p);
}
}

namespace masked_function {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
float *aside(float *given) { return given; }
#ifndef IN_PLACE
#define aside(given) fresh()
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, aside(a));
}
}

namespace stub_that_exits {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
void enable() {}
#else
void enable() { exit(1); }
#endif
void run() {
  float *a = fresh(), *b = fresh();
  if (rand()) {
    enable();
    b = a;
  }
  k<<<1, 1>>>(a, b);
}
}

namespace optional_header {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
template <class T> T *beside(T *given) { return given; }
#ifndef IN_PLACE
#include "Inputs/overload.h"
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, beside(a));
}
}

namespace apart {
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in'
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
#ifdef IN_PLACE
#define EXPORTED __attribute__((visibility("default")))
#define RESTRICT __restrict__
#else
#define EXPORTED
#define RESTRICT
#endif
struct EXPORTED Held {
  float *memory;
#ifdef IN_PLACE
  int uses;
  void report() const {}
#endif
  Held() : memory(fresh()) {}
};
#ifdef IN_PLACE
int bytes(int count) { return 8 * count; }
#else
int bytes(int elements) { return 4 * elements; }
#endif
void run() {
  Held held;
  float *RESTRICT copy = held.memory;
  k<<<1, bytes(1)>>>(copy, Held().memory);
}
}

int main() {
  skipped_specialisation::run();
  compiled_specialisation::run();
  compiled_overload::run();
  other_parameter_names::run();
  reference_parameter::run();
  reference_by_macro::run();
  renamed_function::run();
  macro_for_a_function::run();
  skipped_using::run();
  other_base::run();
  skipped_class_specialisation::run();
  compiled_class_specialisation::run();
  compiled_copy_constructor::run();
  compiled_assignment::run();
  skipped_destructor::run();
  compiled_override::run();
  compiled_hiding_method::run();
  member_order::run();
  leading_member::run();
  union_by_macro::run();
  static_by_macro::run();
  local_reference_by_macro::run();
  hiding_local::run();
  pasted_name::run();
  pasted_from_a_flag::run();
  masked_function::run();
  stub_that_exits::run();
  optional_header::run();
  apart::run();
}
