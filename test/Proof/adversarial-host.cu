// Buffers that meet at a launch by way of the language.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90 -std=c++17 --extended-lambda

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#define T threadIdx.x

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}

namespace control {
__global__ void control_kernel(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  control_kernel<<<1, 32>>>(a, b);
}
}

namespace conditional {
__global__ void conditional_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  conditional_kernel<<<1, 32>>>(a, n ? a : b);
}
}

namespace late_in_loop {
__global__ void late_in_loop_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  for (int i = 0; i < n; ++i) {
    late_in_loop_kernel<<<1, 32>>>(a, b);
    if (i == 7)
      b = a;
  }
}
}

namespace three_way_rotation {
__global__ void three_way_rotation_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *p[3] = {fresh(), fresh(), fresh()};
  for (int i = 0; i < n; ++i)
    three_way_rotation_kernel<<<1, 32>>>(p[i % 3], p[i % 2]);
}
}

namespace parity_by_two {
__global__ void parity_by_two_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *p[2] = {fresh(), fresh()};
  for (int i = 0; i < n; ++i)
    parity_by_two_kernel<<<1, 32>>>(p[i & 1], p[(i + 2) & 1]);
}
}

namespace stale_selector {
__global__ void stale_selector_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *p[2] = {fresh(), fresh()};
  int from = 0, to = 1;
  for (int i = 0; i < n; ++i) {
    stale_selector_kernel<<<1, 32>>>(p[from], p[to]);
    from = 1 - from;
  }
}
}

namespace selector_by_reference {
__global__ void selector_by_reference_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void flip(int &i) { i ^= 1; }
static void run(int n) {
  float *p[2] = {fresh(), fresh()};
  int i = n & 1;
  float *in = p[i];
  flip(i);
  selector_by_reference_kernel<<<1, 32>>>(in, p[1 - i]);
}
}

namespace fall_through {
__global__ void fall_through_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = b;
  switch (n) {
  case 1:
    c = a;
  case 2:
    fall_through_kernel<<<1, 32>>>(a, c);
  }
}
}

namespace backward_goto {
__global__ void backward_goto_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
again:
  backward_goto_kernel<<<1, 32>>>(a, b);
  b = a;
  if (--n)
    goto again;
}
}

namespace short_circuit {
__global__ void short_circuit_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = a;
  n > 3 && (c = b);
  short_circuit_kernel<<<1, 32>>>(a, c);
}
}

namespace past_the_end {
__global__ void past_the_end_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *p[2] = {b, b};
  float **end = &p[n + 1];
  end[-1] = a;
  past_the_end_kernel<<<1, 32>>>(a, p[1]);
}
}

namespace flat_rows {
__global__ void flat_rows_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *p[2][2] = {{b, b}, {b, b}};
  (&p[0][0])[n + 2] = a;
  flat_rows_kernel<<<1, 32>>>(a, p[1][1]);
}
}

namespace through_union {
__global__ void through_union_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  union {
    float *p;
    uintptr_t bits;
  } u = {b};
  u.bits = (uintptr_t)a;
  through_union_kernel<<<1, 32>>>(a, u.p);
}
}

namespace in_halves {
__global__ void in_halves_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  unsigned low = (uintptr_t)a, high = (uintptr_t)a >> 32;
  in_halves_kernel<<<1, 32>>>(a, (float *)((uintptr_t)high << 32 | low));
}
}

namespace in_a_double {
__global__ void in_a_double_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  double handle = (uintptr_t)a;
  in_a_double_kernel<<<1, 32>>>(a, (float *)(uintptr_t)handle);
}
}

namespace bits_of_a_double {
__global__ void bits_of_a_double_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  double d, e;
  memcpy(&d, &a, 8);
  e = d;
  memcpy(&b, &e, 8);
  bits_of_a_double_kernel<<<1, 32>>>(a, b);
}
}

namespace in_text {
__global__ void in_text_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  char text[32];
  snprintf(text, 32, "%p", a);
  sscanf(text, "%p", &b);
  in_text_kernel<<<1, 32>>>(a, b);
}
}

namespace by_distance {
__global__ void by_distance_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  ptrdiff_t gap = a - b;
  by_distance_kernel<<<1, 32>>>(a, b + gap);
}
}

namespace byte_by_byte {
__global__ void byte_by_byte_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  for (int i = 0; i < 8; ++i)
    ((char *)&b)[i] = ((char *)&a)[i];
  byte_by_byte_kernel<<<1, 32>>>(a, b);
}
}

namespace bit_field {
__global__ void bit_field_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  struct {
    uintptr_t tag : 8, address : 56;
  } packed = {1, (uintptr_t)a};
  bit_field_kernel<<<1, 32>>>(a, (float *)(uintptr_t)packed.address);
}
}

namespace checked_sum {
__global__ void checked_sum_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  uintptr_t sum;
  __builtin_add_overflow((uintptr_t)a, 4, &sum);
  checked_sum_kernel<<<1, 32>>>(a, (float *)sum);
}
}

namespace member_pointer {
__global__ void member_pointer_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Pair {
  float *in, *out;
};
static void run(int n) {
  Pair p{fresh(), fresh()};
  float *Pair::*which = n ? &Pair::out : &Pair::in;
  p.*which = p.in;
  member_pointer_kernel<<<1, 32>>>(p.in, p.out);
}
}

namespace default_member {
__global__ void default_member_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Pair {
  float *in = fresh(), *out = in;
};
static void run(int n) {
  Pair p;
  default_member_kernel<<<1, 32>>>(p.in, p.out);
}
}

namespace shallow_copy {
__global__ void shallow_copy_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Buffer {
  float *p = fresh();
};
static void run(int n) {
  Buffer a, b;
  b = a;
  shallow_copy_kernel<<<1, 32>>>(a.p, b.p);
}
}

namespace cached {
__global__ void cached_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static float *scratch() {
  static float *kept = fresh();
  return kept;
}
static void run(int n) { cached_kernel<<<1, 32>>>(scratch(), scratch()); }
}

namespace pool {
__global__ void pool_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static char *arena;
static float *take(int bytes) {
  arena += bytes;
  return (float *)(arena - bytes);
}
static void run(int n) {
  arena = (char *)fresh();
  float *a = take(n), *b = take(n);
  pool_kernel<<<1, 32>>>(a, b);
}
}

namespace free_list {
__global__ void free_list_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static float *spare;
static float *take() {
  float *p = spare ? spare : fresh();
  spare = nullptr;
  return p;
}
static void run(int n) {
  float *a = take();
  spare = a;
  free_list_kernel<<<1, 32>>>(a, take());
}
}

namespace overrider {
__global__ void overrider_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Base {
  virtual float *target(float *) { return fresh(); }
};
struct InPlace : Base {
  float *target(float *p) override { return p; }
};
static void run(int n) {
  Base *op = n ? new Base : new InPlace;
  float *a = fresh();
  overrider_kernel<<<1, 32>>>(a, op->target(a));
}
}

namespace second_base {
__global__ void second_base_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Named {
  virtual ~Named() {}
  long id;
};
struct Step {
  virtual void go(float *) = 0;
};
struct Both : Named, Step {
  float *own;
  void go(float *p) override { second_base_kernel<<<1, 32>>>(own, p); }
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  Both both;
  both.own = a;
  both.go(b);
  static_cast<Step &>(both).go(a);
}
}

namespace method_pointer {
__global__ void method_pointer_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Op {
  virtual void go(float *a, float *b) { method_pointer_kernel<<<1, 32>>>(a, b); }
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  Op op;
  op.go(a, b);
  auto method = &Op::go;
  (op.*method)(a, a);
}
}

namespace function_table {
__global__ void function_table_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void go(float *a, float *b) { function_table_kernel<<<1, 32>>>(a, b); }
static void (*const table[])(float *, float *) = {nullptr, go};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  go(a, b);
  table[n](a, a);
}
}

namespace kernel_pointer {
__global__ void kernel_pointer_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  kernel_pointer_kernel<<<1, 32>>>(a, b);
  auto *chosen = kernel_pointer_kernel;
  chosen<<<1, 32>>>(a, a);
}
}

namespace recursion {
__global__ void recursion_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void go(float *a, float *b, int depth) {
  recursion_kernel<<<1, 32>>>(a, b);
  if (depth)
    go(b, b, depth - 1);
}
static void run(int n) { go(fresh(), fresh(), n); }
}

namespace variadic {
__global__ void variadic_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void go(int count, ...) {
  va_list list;
  va_start(list, count);
  float *a = va_arg(list, float *);
  variadic_kernel<<<1, 32>>>(a, va_arg(list, float *));
  va_end(list);
}
static void run(int n) {
  float *a = fresh();
  go(2, a, a);
}
}

namespace captured {
__global__ void captured_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  auto redirect = [&] { b = a; };
  auto go = [&] { captured_kernel<<<1, 32>>>(a, b); };
  go();
  redirect();
  go();
}
}

namespace mutable_lambda {
__global__ void mutable_lambda_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  auto go = [=]() mutable {
    mutable_lambda_kernel<<<1, 32>>>(a, b);
    b = a;
  };
  go();
  go();
}
}

namespace generic_lambda_pointer {
__global__ void generic_lambda_pointer_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  auto go = [](auto x, auto y) { generic_lambda_pointer_kernel<<<1, 32>>>(x, y); };
  go(a, b);
  void (*plain)(float *, float *) = go;
  plain(a, a);
}
}

namespace thrown {
__global__ void thrown_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void check(int n) {
  if (n)
    throw n;
}
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = a;
  try {
    check(n);
    c = b;
  } catch (int) {
  }
  thrown_kernel<<<1, 32>>>(a, c);
}
}

namespace thrown_pointer {
__global__ void thrown_pointer_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  try {
    throw a;
  } catch (float *p) {
    b = p;
  }
  thrown_pointer_kernel<<<1, 32>>>(a, b);
}
}

namespace unwound {
__global__ void unwound_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Flush {
  float *&in, *&out;
  ~Flush() { unwound_kernel<<<1, 32>>>(in, out); }
};
static void check(int n) {
  if (n)
    throw n;
}
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = a;
  try {
    Flush flush{a, c};
    check(n);
    c = b;
  } catch (int) {
  }
}
}

namespace failed_constructor {
__global__ void failed_constructor_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Flush {
  float *in, *out;
  ~Flush() { failed_constructor_kernel<<<1, 32>>>(in, out); }
};
struct Job {
  Flush flush;
  Job(float *a, float *b, int n) : flush{a, a} {
    if (n)
      throw n;
    flush.out = b;
  }
};
static void run(int n) {
  try {
    Job job(fresh(), fresh(), n);
  } catch (int) {
  }
}
}

namespace temporary_ends {
__global__ void temporary_ends_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Restore {
  float *&slot, *old;
  ~Restore() { slot = old; }
  int set(float *p) {
    slot = p;
    return 0;
  }
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = a;
  int status = Restore{c, c}.set(b);
  temporary_ends_kernel<<<1, 32>>>(a, c + status);
}
}

namespace temporary_in_condition {
__global__ void temporary_in_condition_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Restore {
  float *&slot, *old;
  ~Restore() { slot = old; }
  bool set(float *p) { return slot = p; }
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = a;
  if (Restore{c, c}.set(b))
    temporary_in_condition_kernel<<<1, 32>>>(a, c);
}
}

namespace global_destructor {
__global__ void global_destructor_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Flush {
  float *in, *out;
  ~Flush() { global_destructor_kernel<<<1, 32>>>(in, out); }
};
static Flush last;
static void run(int n) {
  float *a = fresh(), *b = fresh();
  Flush first{a, b};
  last.in = last.out = a;
}
}

namespace static_destructor {
__global__ void static_destructor_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Flush {
  float *in, *out;
  ~Flush() { static_destructor_kernel<<<1, 32>>>(in, out); }
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  Flush first{a, b};
  static Flush last{a, a};
}
}

namespace at_exit {
__global__ void at_exit_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static float *in, *out;
static void flush() { at_exit_kernel<<<1, 32>>>(in, out); }
static void run(int n) {
  in = fresh(), out = fresh();
  flush();
  atexit(flush);
  out = in;
}
}

namespace destructor_attribute {
__global__ void destructor_attribute_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static float *in, *out;
__attribute__((destructor)) static void flush() { destructor_attribute_kernel<<<1, 32>>>(in, out); }
static void run(int n) {
  in = fresh(), out = fresh();
  flush();
  out = in;
}
}

namespace cleanup_attribute {
__global__ void cleanup_attribute_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void flush(float *(*pair)[2]) {
  cleanup_attribute_kernel<<<1, 32>>>((*pair)[0], (*pair)[1]);
}
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *apart[2] = {a, b};
  flush(&apart);
  __attribute__((cleanup(flush))) float *same[2] = {a, a};
}
}

namespace global_constructor {
__global__ void global_constructor_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void go(float *a, float *b) { global_constructor_kernel<<<1, 32>>>(a, b); }
static float *early = fresh();
static int done = (go(early, early), 1);
static void run(int n) { go(fresh(), fresh()); }
}

namespace placement {
__global__ void placement_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct View {
  float *p;
  View(float *p) : p(p) {}
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  View view(b);
  new (&view) View(a);
  placement_kernel<<<1, 32>>>(a, view.p);
}
}

namespace array_new {
__global__ void array_new_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct View {
  float *p;
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  View *views = new View[n + 2]{{b}, {a}};
  array_new_kernel<<<1, 32>>>(a, views[1].p);
}
}

namespace grown {
__global__ void grown_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float **list = (float **)malloc(8);
  list[0] = a;
  list = (float **)realloc(list, 16);
  grown_kernel<<<1, 32>>>(a, list[0]);
}
}

namespace one_of_many {
__global__ void one_of_many_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
struct Node {
  float *p;
  Node *next;
};
static void run(int n) {
  float *a = fresh(), *b = fresh();
  Node *head = nullptr;
  for (int i = 0; i < n; ++i)
    head = new Node{a, head};
  head->p = b;
  one_of_many_kernel<<<1, 32>>>(a, head->next->p);
}
}

namespace parallel_region {
__global__ void parallel_region_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  float *c = a;
#pragma omp parallel firstprivate(c)
  c = b;
  parallel_region_kernel<<<1, 32>>>(a, c);
}
}

namespace host_assembly {
__global__ void host_assembly_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
  asm("" : "=r"(b) : "0"(a));
  host_assembly_kernel<<<1, 32>>>(a, b);
}
}

namespace other_build {
__global__ void other_build_kernel(float *no_in, float *out) { out[T] = no_in[T]; }
static void run(int n) {
  float *a = fresh(), *b = fresh();
#ifdef IN_PLACE
  b = a;
#endif
  other_build_kernel<<<1, 32>>>(a, b);
}
}

int main(int n, char **) {
  control::run(n);
  conditional::run(n);
  late_in_loop::run(n);
  three_way_rotation::run(n);
  parity_by_two::run(n);
  stale_selector::run(n);
  selector_by_reference::run(n);
  fall_through::run(n);
  backward_goto::run(n);
  short_circuit::run(n);
  past_the_end::run(n);
  flat_rows::run(n);
  through_union::run(n);
  in_halves::run(n);
  in_a_double::run(n);
  bits_of_a_double::run(n);
  in_text::run(n);
  by_distance::run(n);
  byte_by_byte::run(n);
  bit_field::run(n);
  checked_sum::run(n);
  member_pointer::run(n);
  default_member::run(n);
  shallow_copy::run(n);
  cached::run(n);
  pool::run(n);
  free_list::run(n);
  overrider::run(n);
  second_base::run(n);
  method_pointer::run(n);
  function_table::run(n);
  kernel_pointer::run(n);
  recursion::run(n);
  variadic::run(n);
  captured::run(n);
  mutable_lambda::run(n);
  generic_lambda_pointer::run(n);
  thrown::run(n);
  thrown_pointer::run(n);
  unwound::run(n);
  failed_constructor::run(n);
  temporary_ends::run(n);
  temporary_in_condition::run(n);
  global_destructor::run(n);
  static_destructor::run(n);
  at_exit::run(n);
  destructor_attribute::run(n);
  cleanup_attribute::run(n);
  global_constructor::run(n);
  placement::run(n);
  array_new::run(n);
  grown::run(n);
  one_of_many::run(n);
  parallel_region::run(n);
  host_assembly::run(n);
  other_build::run(n);
}
