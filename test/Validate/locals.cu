// As loops.cu, for the rules that edit expressions.
//
// DEFINE: %{options} = --rules=local-memory,post-increment --no-verify --explain
// RUN: not cuahead check %s %{options} | FileCheck %s --check-prefix=RULE
// RUN: not cuahead check %s %{options} --unguarded | FileCheck %s --check-prefix=ALONE
// RUN: cuahead fix %s %{options} --diff | grep '^+' | FileCheck %s --check-prefix=TEXT

__global__ void unsigned_bound(const float *in, float *out, int n, unsigned low) {
  // RULE: [[@LINE+3]]:9: rewrite: keep 'a' in registers
  // ALONE: [[@LINE+2]]:9: left alone: {{.*}} would change the meaning: 'p >= a + low' would be computed in 'unsigned int'
  // TEXT: p >= int(low);
  float a[12], s = 0;
  for (int i = 0; i < 12; ++i) a[i] = in[i];
  for (float *p = a + n - 1; p >= a + low; --p) {
    s += *p;
    if (s > 9) break;
  }
  *out = s;
}

template <class T> __device__ float4 load4(const T &first) {
  return *reinterpret_cast<const float4 *>(&first);
}
__global__ void reference_reader(const float *in, float4 *out, int j) {
  // RULE: [[@LINE+2]]:21: left alone: {{.*}} 'a[4 * j]' is not just read or assigned
  // ALONE: [[@LINE+1]]:21: left alone: {{.*}} would change the meaning: 'a[4 * j]' would be a copy, where the object itself is needed
  alignas(16) float a[12];
  for (int i = 0; i < 12; ++i) a[i] = in[i];
  *out = load4(a[4 * j]);
}

struct Bits {
  unsigned low : 8;
};
__global__ void bit_field_operand(const int *in, int *out, int j, Bits by) {
  // RULE: [[@LINE+2]]:7: left alone: {{.*}} is updated by a bit-field
  // ALONE: [[@LINE+1]]:7: left alone: {{.*}} would change the meaning
  int a[4] = {in[0], in[1], in[2], in[3]};
  a[j] /= by.low;
  *out = a[0] + a[1];
}

// Compilers disagree on these.
struct Reader {
  int at;
  __device__ int next() { return at++; }
  __device__ int read(int j, Bits by) {
    // RULE: [[@LINE+1]]:9: left alone: {{.*}} depends on the order in which its assignment is evaluated
    int a[4] = {};
    a[at] = next();
    // RULE: [[@LINE+1]]:9: left alone: {{.*}} is updated by a bit-field
    int b[4] = {j, -10};
    b[j] /= by.low++;
    return a[j] + b[1];
  }
};

// The lambda wraps the counter, so the array's length is no bound for the loop.
__global__ void init_capture(float *out, int n) {
  // RULE: [[@LINE+2]]:9: rewrite: keep 'a' in registers by selecting
  // TEXT-NOT: k < 8
  float a[8] = {};
  int k = 0;
  auto wrap = [&r = k] { r &= 7; };
  for (int i = 0; i < n; ++i) {
    a[k++] += 1;
    wrap();
  }
  // TEXT: cuahead::at(a, k++) += 1;
  *out = a[0] + a[1];
}

__global__ void steps(const float4 *p, const float4 *q, float4 *out, int n) {
  float4 f = {};
  for (int i = 0; i < n; ++i) {
    // RULE: [[@LINE+2]]:{{.*}} left alone: {{.*}} it is evaluated only under a condition
    // ALONE: [[@LINE+1]]:{{.*}} left alone: {{.*}} would move its pointer even where it is not evaluated
    f = i & 1 ? *p++ : f;
    // RULE: [[@LINE+2]]:{{.*}} left alone: {{.*}} the statement uses the pointer again
    // ALONE: [[@LINE+1]]:{{.*}} left alone: {{.*}} 'q' would be read before it moves
    float4 g = *q++, h = *q;
    out[i] = {f.x, g.y, h.z};
  }
}

// No rule checks these: the validator alone sees that the helper would copy the operand.
struct Generator {
  unsigned state;
  __device__ operator unsigned() { return state = state * 5 + 1; }
};
struct Bin {
  int count;
  __device__ void operator+=(Bin &other) { count += other.count, other.count = 0; }
};
__global__ void operands(int *out, int j, Generator random, Bin rest) {
  // RULE: [[@LINE+1]]:12: left alone: {{.*}} 'random' would be a copy, where the object itself is needed
  unsigned a[4] = {};
  a[j] ^= random;
  // RULE: [[@LINE+1]]:7: left alone: {{.*}} 'rest' would be a copy, where the object itself is needed
  Bin b[4] = {};
  b[j] += rest;
  *out = a[0] + b[0].count + random.state + rest.count;
}
