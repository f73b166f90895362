// Two edits that are each right alone. Split, the increment would move the pointer that the
// loop's load function moves already.
//
// RUN: not cuahead check %s --rules=prefetch,post-increment --prefetch-loops=all --prefetch-into=registers \
// RUN:   --no-verify --explain | FileCheck %s

__global__ void first(const float4 *p, float *out, int n) {
  float4 f = {};
  // CHECK: [[@LINE+1]]:3: rewrite: prefetch '*p++'
  for (int i = 0; i < n; ++i) {
    // CHECK: [[@LINE+1]]:9: left alone: {{.*}} the edit would change the meaning
    f = *p++;
  }
  // CHECK: [[@LINE+1]]:7: rewrite: split '*p++'
  f = *p++;
  *out = f.x + p->y;
}

__global__ void second(const float4 *p, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: rewrite: prefetch '*p++'
  for (int i = 0; i < n; ++i) {
    // CHECK: [[@LINE+1]]:16: left alone: {{.*}} 'p' would have another iteration's value
    float4 f = *p++;
    s += f.x;
  }
  *out = s;
}
