// A number that the proof lost sight of decides which buffer is used.
//
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s

#include <cstdint>
#include <fstream>
#include <vector>

static float *fresh() {
  float *p = nullptr;
  cudaMalloc(&p, 64);
  return p;
}

namespace distance_on_host {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
void run() {
  float *a = fresh(), *b = fresh();
  std::vector<uintptr_t> distances{(uintptr_t)a - (uintptr_t)b};
  k<<<1, 1>>>(a, (float *)((uintptr_t)b + distances[0]));
}
}

namespace distance_on_device {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__:
__global__ void k(float *in, float *base, uintptr_t *distance) {
  float *out = (float *)((uintptr_t)base + *distance);
  out[0] = 1, out[1] = in[0];
}
void run() {
  float *a = fresh(), *b = fresh();
  uintptr_t distance = (uintptr_t)a - (uintptr_t)b, *copy = (uintptr_t *)fresh();
  cudaMemcpy(copy, &distance, sizeof distance, cudaMemcpyHostToDevice);
  k<<<1, 1>>>(a, b, copy);
}
}

namespace rows_from_a_file {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}the same buffer
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
void run() {
  float *a = fresh(), *b = fresh();
  int settings[2][2] = {};
  std::ifstream file("settings");
  file.read(reinterpret_cast<char *>(settings[0]), sizeof settings);
  k<<<1, 1>>>(a, settings[1][0] ? a : b);
}
}

namespace constant_distance {
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in' const __restrict__
__global__ void k(float *in, float *out) { out[0] = 1, out[1] = in[0]; }
void run() { k<<<1, 1>>>(fresh(), (float *)((uintptr_t)fresh() + 16)); }
}

int main() {
  distance_on_host::run();
  distance_on_device::run();
  rows_from_a_file::run();
  constant_distance::run();
}
