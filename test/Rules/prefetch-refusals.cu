// RUN: cuahead check %s --rules=prefetch --prefetch-into=registers --prefetch-loops=all --no-verify --explain | FileCheck %s

__global__ void refused(float *a, float *out, int *flag, int n) {
  float s = 0;
  int t = threadIdx.x, end = n;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} it may end early
  for (int i = 0; i < n; ++i) { s += a[i]; if (s > 9) break; }
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} its bound may change
  for (int i = 0; i < end; ++i) { s += a[i]; --end; }
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} does not count
  for (int i = 1; i < n; i *= 2) s += a[i];
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'a' is written here
  for (int i = 0; i < n; ++i) a[i + 1] = a[i];
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} may be launched from files that were not given
  for (int i = 0; i < n; ++i) out[i * i] = a[i];
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} whether it is loaded is not known ahead
  for (int i = 0; i < n; ++i) if (s < 9) s += a[i];
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} their trip counts may differ
  for (int i = t; i < n; i += 32) { s += a[i]; __syncwarp(); }
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} __threadfence
  for (int i = 0; i < n; ++i) { s += a[i]; __threadfence(); }
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} it is volatile
  for (int i = 0; i < n; ++i) s += ((volatile int *)flag)[i];
  // CHECK: [[@LINE+2]]:3: left alone: {{.*}} a comment turns the rule off
  // cuahead: off(prefetch)
  for (int i = 0; i < n; ++i) s += a[i];
  *out = s;
}
