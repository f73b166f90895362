// Ways to an owner's members, and to a launch, that do not name them.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict --whole-program -- -I%S/Inputs -std=c++17
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict --whole-program -- -I%S/Inputs -std=c++17 -DLARGE

#include "ballast.cuh"
#include <array>
#include <cstring>
#include <functional>
#include <map>

#define COPY(in, out) { out[threadIdx.x + 1] = in[threadIdx.x]; }
#define ASSIGN(to, from) to = from
#define OWNER(Class) struct Class { float *start; Class() { cudaMalloc(&start, 256); } ~Class() {} }

static float *fresh() {
  float *made;
  cudaMalloc(&made, 256);
  return made;
}

// The proof loses track of what goes through a map.
template <class T> T *lose(T *object) {
  static std::map<int, T *> kept;
  kept[0] = object;
  return kept.at(0);
}

__global__ void plain(float *yes_in, float *yes_out) COPY(yes_in, yes_out)

__global__ void method_pointer(float *no_in, float *no_out) COPY(no_in, no_out)
struct Job {
  virtual void work(float *, float *) {}
};
struct Shift : Job {
  void work(float *from, float *to) override { method_pointer<<<1, 32>>>(from, to); }
};

__global__ void member_pointer(float *no_in, float *no_out) COPY(no_in, no_out)
struct Ends {
  float *head = fresh(), *tail = fresh();
  ~Ends() {}
};

__global__ void as_bytes(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void in_wrapper(float *no_in, float *no_out) COPY(no_in, no_out)
OWNER(Bytes);
OWNER(Wrapped);

static void in_this_build() {
  Shift shift;
  float *both = fresh();
  shift.work(both, fresh());
  std::bind(&Job::work, &shift, both, both)();

  Ends ends;
  auto last = &Ends::tail;
  lose(&ends)->*last = ends.head;
  member_pointer<<<1, 32>>>(ends.head, ends.tail);

  Bytes one, two;
  memcpy((void *)lose(&two), &one, sizeof one);
  as_bytes<<<1, 32>>>(one.start, two.start);

  std::array<Wrapped, 1> left, right;
  *lose(&right) = left;
  in_wrapper<<<1, 32>>>(left[0].start, right[0].start);
}

__global__ void other_reference(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void through_auto(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void through_macro(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void through_template(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void through_lambda(float *no_in, float *no_out) COPY(no_in, no_out)
OWNER(Chosen);
OWNER(Bound);
OWNER(Assigned);
struct Generic {
  float *held = fresh();
  ~Generic() {}
};
template <class T> void share(T &to, T &from) { to.held = from.held; }

static void in_another_build() {
  Chosen first, second;
#ifdef IN_PLACE
  Chosen &target = first;
#else
  Chosen &target = second;
#endif
  other_reference<<<1, 32>>>(first.start, target.start);

  Bound source, sink;
  Assigned old, young;
  Generic mine, yours;
  auto start_copy = [](float *from, float *to) { through_lambda<<<1, 32>>>(from, to); };
  float *spare = fresh();
  start_copy(spare, fresh());
#ifdef IN_PLACE
  auto &same = sink;
  same = source;
  ASSIGN(young, old);
  share(yours, mine);
  start_copy(spare, spare);
#endif
  through_auto<<<1, 32>>>(source.start, sink.start);
  through_macro<<<1, 32>>>(old.start, young.start);
  through_template<<<1, 32>>>(mine.held, yours.held);
}

int main() {
  ballast<20>();
  plain<<<1, 32>>>(fresh(), fresh());
  in_this_build();
  in_another_build();
}
