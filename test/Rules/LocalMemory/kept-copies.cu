// A copy that is only read, of memory that nothing writes, and that must still stay a copy.
//
// RUN: not cuahead check %s --rules=local-memory,restrict --assume-no-alias --no-verify --explain | FileCheck %s

struct Taps {
  float w[64];
};
#pragma pack(push, 1)
struct Record {
  char kind;
  Taps taps;
};
#pragma pack(pop)

__global__ void packed(const Record *records, float *out, int j) {
  // CHECK: [[@LINE+1]]:8: left alone: variable copy: what it copies is packed
  Taps copy = records->taps;
  *out = copy.w[j];
}

__global__ void freed(Taps *first, Taps *second, float *out, int j) {
  // CHECK: [[@LINE+1]]:8: left alone: variable one: 'first' is written here
  Taps one = *first;
  free(first);
  // CHECK: [[@LINE+1]]:8: left alone: variable two: 'second' is written here
  Taps two = *second;
  delete second;
  *out = one.w[j] + two.w[j];
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: 'node' not made __restrict__: {{.*}} 'free' in code that is not compiled
__global__ void freed_in_another_build(Taps *node, float *out, int j) {
  // CHECK: [[@LINE+1]]:8: left alone: variable copy: {{.*}} 'free' in code that is not compiled
  Taps copy = *node;
#ifdef RELEASE
  free(node);
#endif
  *out = copy.w[j];
}

typedef Taps __attribute__((aligned(16))) AlignedTaps;
__global__ void realigned(const Taps *all, float4 *out, int j) {
  // CHECK: [[@LINE+1]]:15: left alone: variable copy: it is aligned more strictly
  AlignedTaps copy = all[1];
  *out = ((const float4 *)&copy)[j];
}

__global__ void later_row(float *out, int n) {
  // CHECK: [[@LINE+1]]:9: left alone: variable m: 'p[i]' cannot be traced to one array
  float m[3][4] = {}, *p = &m[1][0];
  for (int i = 0; i < n; ++i) p[i] = i;
  *out = m[2][1];
}
