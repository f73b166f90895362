// Loops whose text could change its meaning in a lambda. The rule writes each one correctly or says
// why not (RULE). With the rule's own checks off, the validator drops the wrong edit (ALONE).
//
// DEFINE: %{options} = --rules=prefetch --prefetch-into=registers --prefetch-loops=all --no-verify --explain
// RUN: not cuahead check %s %{options} | FileCheck %s --check-prefix=RULE
// RUN: cuahead check %s %{options} --unguarded | FileCheck %s --check-prefix=ALONE
// RUN: cuahead fix %s %{options} --diff | grep '^+' | FileCheck %s --check-prefix=TEXT

#include <cstdio>

__global__ void parameters(const float *x, const float *m, float *out, int n) {
  auto dot = [&](const float *row) {
    float s = 0;
    // RULE: [[@LINE+3]]:5: rewrite: prefetch 'row[i]', 'x[i]'
    // ALONE: [[@LINE+2]]:5: left alone: {{.*}} would change the meaning: 'x[i]' would get the value of 'row[i]'
    // TEXT: s += row_i * x_i;
    for (int i = 0; i < n; ++i) s += row[i] * x[i];
    return s;
  };
  *out = dot(m);
}

struct Image {
  const float *data;
  int w;
  __device__ float sum(int n) const {
    float s = 0;
    // RULE: [[@LINE+3]]:5: rewrite: prefetch 'data[i - w]' into
    // ALONE: [[@LINE+2]]:5: left alone: {{.*}} would change the meaning: 'w' would become another expression
    // TEXT: return cuahead::values(data[i - w]);
    for (int i = 0; i < n; ++i) {
      {
        const int w = i / 50;
        s += data[i - w];
      }
      s += data[i * w];
    }
    return s;
  }
};
__global__ void member(Image image, float *out, int n) { *out = image.sum(n); }

__global__ void hidden(const float *a, float *out, int n, int w) {
  float s = 0;
  // RULE: [[@LINE+2]]:3: rewrite: prefetch 'a[i - w]' into
  // ALONE: [[@LINE+1]]:3: left alone: {{.*}} would change the meaning: 'w' would name another declaration
  for (int i = 0; i < n; ++i) {
    {
      const int w = i / 50;
      s += a[i - w];
    }
    s += a[i * w];
  }
  *out = s;
}

struct Config {
  unsigned radius : 8;
};
__global__ void bit_field(const float *centre, float *out, Config c) {
  float s = 0;
  // RULE: [[@LINE+3]]:3: rewrite: prefetch 'centre[j]'
  // ALONE: [[@LINE+2]]:3: left alone: {{.*}} would change the meaning: 'c.radius' would be compared as 'unsigned int'
  // TEXT: .through(+c.radius)
  for (int j = -c.radius; j <= c.radius; ++j) s += centre[j];
  *out = s;
}

#define WARN(v) printf("%s: %g\n", __func__, v)
__global__ void function_name(const float *a, float *out, int n) {
  float s = 0;
  // RULE: [[@LINE+2]]:3: rewrite: load 'a[i]' for
  // ALONE: [[@LINE+1]]:3: left alone: {{.*}} would change the meaning: {{.*}} would give a lambda's name
  for (int i = 0; i < n; ++i) {
    s += a[i];
    if (i == 77) WARN(s);
  }
  *out = s;
}

__global__ void jumps(const float *a, float *out, int n, int m) {
  float s = 0;
  // RULE: [[@LINE+2]]:3: left alone: {{.*}} it may end early
  // ALONE: [[@LINE+1]]:3: left alone: {{.*}} would change the meaning: this jump would go elsewhere
  for (int i = 0; i < n; ++i) {
    s += a[i];
    if (s > 9) return;
  }
  // RULE: [[@LINE+2]]:3: left alone: {{.*}} it may end early
  // ALONE: [[@LINE+1]]:3: left alone: {{.*}} the edit would not compile: 'break' statement not in loop
  for (int i = 0; i < n; ++i) {
    s += a[i];
    if (s > 9) break;
  }
  // RULE: [[@LINE+1]]:3: left alone: {{.*}} whether it is loaded is not known ahead
  for (int i = 0; i < n; ++i) {
    float w = ({ if (i >= m) continue; 2.f; }), v = a[i];
    s += w * v;
  }
  *out = s;
}

struct Budget {
  mutable int left;
  __device__ void spend() const { --left; }
};
__global__ void mutable_bound(const float *a, float *out, int n) {
  const Budget budget{n};
  float s = 0;
  // RULE: [[@LINE+1]]:3: left alone: {{.*}} its bound may change while it runs
  for (int i = 0; i < budget.left; ++i) {
    s += a[i];
    budget.spend();
  }
  *out = s;
}

__global__ void guarded_local(const float *a, float *out, int n, int levels) {
  float s = 0;
  // RULE: [[@LINE+2]]:3: left alone: {{.*}} 'k' is computed only under a condition
  // ALONE: [[@LINE+1]]:3: left alone: {{.*}} would change the meaning: '1 << i' would be evaluated in other iterations
  for (int i = 0; i < n; ++i)
    if (i < levels) {
      int k = 1 << i;
      s += a[k];
    }
  *out = s;
}
