// A macro's inactive definition counts as if it were compiled.
//
// RUN: not cuahead check %s --rules=prefetch --prefetch-into=registers --prefetch-loops=all --no-verify --explain | FileCheck %s

#ifdef CHECKED
#define REQUIRE(c) if (!(c)) return
#define CLEAR(x) x = 0
#define SHIFT 1
#define CLEARS 1
#else
#define REQUIRE(c)
#define CLEAR(x)
#define SHIFT 0
#define CLEARS 0
#endif

__global__ void loops(float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} it may end early
  for (int i = 0; i < n; ++i) { s += a[i]; REQUIRE(s < 6); }
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'a' is written here
  for (int i = 0; i < n; ++i) { s += a[i]; if (CLEARS) a[i + 1] = 0; }
  // CHECK: [[@LINE+1]]:3: rewrite: prefetch 'a[i + SHIFT]', 'a[i + 0]'
  for (int i = 0; i < n; ++i) s += a[i + SHIFT] * a[i + 0];
  *out = s;
}

__global__ void clears(float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} code that is not compiled here may change 'i'
  for (int i = 0; i < n; ++i) { s += a[i]; CLEAR(i); }
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int i = 0; i < n; ++i) { s += a[i]; CLEAR(a[7]); }
  *out = s;
}
