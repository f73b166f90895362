// When, and how often, constructors and destructors run decides the buffer.
//
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s

#include <cstdio>

#define BODY { out[0] = 1, out[1] = in[0]; }

static float *fresh() {
  float *p = nullptr;
  cudaMalloc(&p, 64);
  return p;
}

struct Sets {
  float **slot, *value;
  ~Sets() { *slot = value; }
};

namespace last_element_first {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static void run(float *a, float *b) {
  float *out = b;
  { Sets both[] = {{&out, a}, {&out, b}}; }
  k<<<1, 1>>>(a, out);
}
}

namespace first_element_last {
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in' const __restrict__
__global__ void k(float *in, float *out) BODY
static void run(float *a, float *b) {
  float *out = a;
  { Sets both[] = {{&out, b}, {&out, a}}; }
  k<<<1, 1>>>(a, out);
}
}

namespace statement_expression {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static void run(float *a, float *b) {
  float *out = b;
  ({ Sets later{&out, a}; });
  k<<<1, 1>>>(a, out);
}
}

namespace deleted_array {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *queue[3];
struct Shifts { ~Shifts() { queue[0] = queue[1], queue[1] = queue[2]; } };
static void run(float *a, float *b) {
  queue[0] = queue[1] = b, queue[2] = a;
  delete[] new Shifts[2];
  k<<<1, 1>>>(a, queue[0]);
}
}

namespace filled_elements {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static int made;
struct Ticket {
  int number;
  Ticket(int given = made++) : number(given) {}
};
static void run(float *a, float *b) {
  made = 0;
  Ticket tickets[2] = {7};
  k<<<1, 1>>>(a, tickets[1].number ? b : a);
}
}

namespace half_made_aggregate {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static int fail() { throw 0; }
struct Pair { Sets first; int second; };
static void run(float *a, float *b) {
  float *out = b;
  try {
    Pair pair{{&out, a}, fail()};
  } catch (int) {
    k<<<1, 1>>>(a, out);
  }
}
}

namespace half_made_class {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
struct Fails : Sets {
  Fails(float **slot, float *value) : Sets{slot, value} { throw 0; }
};
static void run(float *a, float *b) {
  float *out = b;
  try {
    Fails fails(&out, a);
  } catch (int) {
    k<<<1, 1>>>(a, out);
  }
}
}

namespace virtual_base_made_once {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *noted;
struct Top { Top(float *p) { noted = p; } };
struct Middle : virtual Top { Middle(float *p) : Top(p) {} };
struct Bottom : Middle { Bottom(float *p, float *q) : Top(p), Middle(q) {} };
static void run(float *a, float *b) {
  Bottom bottom(a, b);
  k<<<1, 1>>>(a, noted);
}
}

namespace virtual_base_destroyed_last {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static float *noted, *options[2];
template <int I> struct Notes { ~Notes() { noted = options[I]; } };
struct Middle : virtual Notes<0> {};
struct Bottom : Notes<1>, Middle {};
static void run(float *a, float *b) {
  options[0] = a, options[1] = b;
  { Bottom bottom; }
  k<<<1, 1>>>(a, noted);
}
}

namespace covariant_result {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
struct First { float *one; };
struct Second { float *two; };
struct Both : First, Second {};
struct Source { virtual Second &get() = 0; };
struct Keeper : Source {
  Both kept;
  Both &get() override { return kept; }
};
static void run(float *a, float *b) {
  Keeper keeper;
  keeper.kept.one = b, keeper.kept.two = a;
  Source &source = keeper;
  k<<<1, 1>>>(a, source.get().two);
}
}

namespace counted_output {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static void run(float *a, float *b) {
  int printed = 0;
  printf("text%n", &printed);
  k<<<1, 1>>>(a, printed ? a : b);
}
}

int main() {
  last_element_first::run(fresh(), fresh());
  first_element_last::run(fresh(), fresh());
  statement_expression::run(fresh(), fresh());
  deleted_array::run(fresh(), fresh());
  filled_elements::run(fresh(), fresh());
  half_made_aggregate::run(fresh(), fresh());
  half_made_class::run(fresh(), fresh());
  virtual_base_made_once::run(fresh(), fresh());
  virtual_base_destroyed_last::run(fresh(), fresh());
  covariant_result::run(fresh(), fresh());
  counted_output::run(fresh(), fresh());
}
