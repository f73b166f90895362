// nvcc 13.0 can unroll such a loop wrongly once it holds a hint.
//
// RUN: cuahead check %s --rules=prefetch --prefetch-loops=all --prefetch-into=l2 --no-verify --explain | FileCheck %s

__global__ void downward(const double *a, double *out, int n) {
  double s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} its counter is narrower than an int
  for (short i = n; i != 0; --i) s = s * 3 + a[i - 1] + 2 * a[i];
  *out = s;
}

#ifdef SMALL
typedef short Index;
#else
typedef int Index;
#endif

__global__ void chosen(const double *a, double *out, int n) {
  double s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} another build or instance may give it a counter narrower
  for (Index i = n; i != 0; --i) s = s * 3 + a[i - 1] + 2 * a[i];
  *out = s;
}
