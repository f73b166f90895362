// Classes that own their buffers, however their methods are reached.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict --whole-program -- -I%S/Inputs -DLARGE -std=c++17
// RUN: cuahead check %t --rules=restrict --whole-program --no-verify -- -I%S/Inputs -DLARGE -std=c++17
// RUN: nvcc -ptx -arch=sm_90 -std=c++17 -I%S/Inputs %t/owners.cu -o - | FileCheck %s
// CHECK-LABEL: .entry {{.*}}through_commands
// CHECK: ld.global.nc

#include "ballast.cuh"
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <thrust/device_vector.h>
#include <vector>

#define COPY(in, out) { out[threadIdx.x] = in[threadIdx.x]; }

template <class T> class Array {
public:
  Array() = default;
  explicit Array(int count) { resize(count); }
  Array(Array &&other) noexcept : pointer(other.pointer) { other.pointer = nullptr; }
  Array &operator=(Array &&other) noexcept {
    cudaFree(pointer);
    pointer = other.pointer;
    other.pointer = nullptr;
    return *this;
  }
  ~Array() { cudaFree(pointer); }
  void resize(int count) {
    cudaFree(pointer);
    cudaMalloc(&pointer, count * sizeof(T));
  }
  void swap(Array &other) { std::swap(pointer, other.pointer); }
  T *data() const { return pointer; }

private:
  T *pointer = nullptr;
};

struct Atoms {
  Array<float> position{64}, force{64};
};

struct Command {
  virtual ~Command() = default;
  virtual void apply(Array<float> &from, Array<float> &to) = 0;
};

__global__ void through_commands(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
__global__ void into_member(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
struct Spring : Command {
  Array<float> scratch{64};
  void apply(Array<float> &from, Array<float> &to) override {
    through_commands<<<1, 64>>>(from.data(), to.data());
    into_member<<<1, 64>>>(to.data(), scratch.data());
  }
};

__global__ void in_place(float *no_in, float *no_out) COPY(no_in, no_out)
struct Damper : Command {
  void apply(Array<float> &, Array<float> &to) override { step(to, to); }
  static void step(Array<float> &from, Array<float> &to) { in_place<<<1, 64>>>(from.data(), to.data()); }
};

// A method of the same name and length in another hierarchy is no overrider.
__global__ void unrelated(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
struct Filter {
  virtual void apply(float *from, float *to) { unrelated<<<1, 64>>>(from, to); }
};

#ifdef WITH_PLUGIN
struct Plugin : Command {
  Array<float> own;
  void apply(Array<float> &from, Array<float> &to) override {
    own.resize(64);
    model.apply(from.data(), to.data(), own.data());
  }
};
#endif

static void commands(int count, char **words) {
  Atoms atoms;
  std::vector<std::unique_ptr<Command>> list;
  for (int i = 1; i < count; ++i)
    if (!strcmp(words[i], "spring"))
      list.push_back(std::make_unique<Spring>());
    else
      list.emplace_back(new Damper);
#ifdef WITH_PLUGIN
  list.emplace_back(new Plugin);
#endif
  for (auto &each : list) {
    each->apply(atoms.position, atoms.force);
    each->apply(atoms.force, atoms.position);
  }
  Filter filter, *any = &filter;
  any->apply(atoms.position.data(), atoms.force.data());
}

__global__ void by_name(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
struct Stage {
  virtual ~Stage() = default;
  virtual void advance() = 0;
};
struct Smooth : Stage {
  thrust::device_vector<float> before{64}, after{64};
  void advance() override { by_name<<<1, 64>>>(before.data().get(), after.data().get()); }
};
static void named(const char *word) {
  std::map<std::string, std::shared_ptr<Stage>> stages;
  stages["smooth"] = std::make_shared<Smooth>();
  stages.at(word)->advance();
}

__global__ void swapped(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
__global__ void read_before_swap(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void kept_over_swap(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void swapped_locals(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
__global__ void one_local_stale(float *no_in, float *no_out) COPY(no_in, no_out)
struct Grid {
  Array<float> now{64}, next{64};
  float *kept;
  void flip() { now.swap(next); }
  void run(int steps) {
    while (steps--) {
      swapped<<<1, 64>>>(now.data(), next.data());
      float *old = now.data();
      kept = old;
      flip();
      read_before_swap<<<1, 64>>>(old, next.data());
      kept_over_swap<<<1, 64>>>(kept, next.data());
    }
  }
};
static void ping_pong(int steps) {
  Grid().run(steps);
  Array<float> first(64), second(64);
  float *from = first.data(), *to = second.data();
  while (steps--) {
    swapped_locals<<<1, 64>>>(from, to);
    float *spare = from;
    from = to;
    to = spare;
    one_local_stale<<<1, 64>>>(spare, to);
  }
}

__global__ void swapped_then_shared(float *no_in, float *no_out) COPY(no_in, no_out)
static void shared_after_swap() {
  struct { float *left, *right, *third; } raw;
  cudaMalloc(&raw.left, 256), cudaMalloc(&raw.right, 256);
  raw.third = raw.left;
  std::swap(raw.third, raw.right);
  swapped_then_shared<<<1, 64>>>(raw.left, raw.right);
}

__global__ void moved_in(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
__global__ void read_before_move(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void two_elements(float *no_in, float *no_out) COPY(no_in, no_out)
static void moves(int i, int j) {
  Atoms atoms;
  atoms.position = Array<float>(128);
  atoms.force = Array<float>(128);
  moved_in<<<1, 64>>>(atoms.position.data(), atoms.force.data());
  Array<float> source(64), target;
  float *old = source.data();
  target = std::move(source);
  read_before_move<<<1, 64>>>(old, target.data());
  std::vector<Array<float>> layers;
  for (int k = 0; k < 4; ++k)
    layers.emplace_back(64);
  two_elements<<<1, 64>>>(layers[i].data(), layers[j].data());
}

// What another build may do to an owner, by name.
__global__ void member_named(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void member_not_named(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
__global__ void method_named(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void view_copied(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void never_instantiated(float *no_in, float *no_out) COPY(no_in, no_out)
struct Fields {
  Fields() {
    cudaMalloc(&heat, 256), cudaMalloc(&mass, 256);
    cudaMalloc(&charge, 256), cudaMalloc(&spin, 256);
  }
  ~Fields() { cudaFree(mass); }
  void borrow(float *other) { spin = other; }
  float *lend() { return charge; }
  float *heat, *mass, *charge, *spin;
};
struct View {
  float *start;
};
template <class T> struct Handle {
  Handle() { cudaMalloc(&held, 256); }
  ~Handle() { cudaFree(held); }
  void adopt(T *other) { held = other; }
  T *get() { return held; }
  T *held;
};
static void other_builds() {
  Fields fields;
  View left{fields.mass}, right{fields.charge}, &other = right;
  Handle<float> one, two;
#ifdef WITH_PLUGIN
  fields.heat = fields.lend();
  fields.borrow(fields.lend());
  overwrite(left, other);
  one.adopt(two.get());
#endif
  member_named<<<1, 64>>>(fields.heat, fields.charge);
  member_not_named<<<1, 64>>>(fields.mass, fields.charge);
  method_named<<<1, 64>>>(fields.spin, fields.charge);
  view_copied<<<1, 64>>>(left.start, right.start);
  never_instantiated<<<1, 64>>>(one.held, two.held);
}

int main(int count, char **words) {
  ballast<20>();
  commands(count, words);
  named(words[0]);
  ping_pong(count);
  shared_after_swap();
  moves(count & 1, count & 2);
  other_builds();
}
