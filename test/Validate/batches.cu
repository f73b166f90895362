// With the rules' own checks off, the validator drops a batch or a pack that means something else.
//
// DEFINE: %{options} = --prefetch-loops=all --no-verify --explain --unguarded
// RUN: cuahead check %s %{options} --rules=prefetch --prefetch-into=batch | FileCheck %s
// RUN: cuahead check %s %{options} --rules=vectorize | FileCheck %s

__global__ void ends_early(const float *a, float *out, int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} would change the meaning
  for (int i = 0; i < n; ++i) {
    s += a[threadIdx.x * n + i];
    if (s > 9) break;
  }
  *out = s;
}
