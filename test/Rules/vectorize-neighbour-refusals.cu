// RUN: cuahead check %s --rules=vectorize --no-verify --explain -- -arch=sm_90 \
// RUN:   | FileCheck %s --implicit-check-not='neighbouring accesses'

#define KERNEL(name) __global__ void name(const short *x, short *y, int n)

KERNEL(may_overlap) {
  int i = 4 * threadIdx.x;
  // CHECK: [[@LINE+1]]:3: left alone: neighbouring accesses not joined: {{.*}} may be launched from files
  y[i] = x[i];
  y[i + 1] = x[i + 1];
  y[i + 2] = x[i + 2];
  y[i + 3] = x[i + 3];
}

KERNEL(returns_between) {
  int i = 2 * threadIdx.x;
  // CHECK: [[@LINE+1]]:11: left alone: neighbouring {{.*}} a jump lies between them
  int a = x[i];
  if (i + 1 >= n) return;
  *y = a + x[i + 1];
}

KERNEL(index_changes) {
  int i = threadIdx.x;
  const int twice = 2 * i;
  // CHECK: [[@LINE+1]]:11: left alone: neighbouring {{.*}} 'x' may change between them
  int a = x[twice];
  x += n;
  *y = a + x[twice + 1];
}

KERNEL(waits_between) {
  int i = 2 * threadIdx.x;
  // CHECK: [[@LINE+1]]:11: left alone: neighbouring {{.*}} '__syncthreads' may do more than compute
  int a = x[i];
  __syncthreads();
  *y = a + x[i + 1];
}

KERNEL(ends_early) {
  int sum = 0;
  for (int i = 4 * threadIdx.x; i < n; i += 128) {
    // CHECK: [[@LINE+1]]:12: left alone: neighbouring {{.*}} cannot be tested once for the whole loop
    sum += x[i] + x[i + 1] + x[i + 2] + x[i + 3];
    if (sum > 9) break;
  }
  *y = sum;
}

// Two passes would need the initialiser without its semicolon.
#define FROM(name, first) int name = first;
KERNEL(macro_start) {
  int sum = 0;
  for (FROM(i, 4 * threadIdx.x) i < n; i += 128) {
    // CHECK: [[@LINE+1]]:12: left alone: neighbouring {{.*}} cannot be tested once for the whole loop
    sum += x[i] + x[i + 1] + x[i + 2] + x[i + 3];
  }
  *y = sum;
}

__global__ void pair(const float *x, float *y) {
  // CHECK: [[@LINE+1]]:8: left alone: neighbouring {{.*}} gains nothing
  *y = x[2 * threadIdx.x] + x[2 * threadIdx.x + 1];
}

// These are no groups: half of a window's threads are misaligned, and the last element may not exist.
KERNEL(window) { *y = x[threadIdx.x] + x[threadIdx.x + 1]; }
KERNEL(guarded) {
  int i = 2 * threadIdx.x;
  *y = x[i] + (i + 1 < n ? x[i + 1] : 0);
}

#ifdef CHECKED
#define REQUIRE(holds) if (!(holds)) return
#else
#define REQUIRE(holds)
#endif
KERNEL(returns_in_another_build) {
  int i = 2 * threadIdx.x;
  // CHECK: [[@LINE+1]]:3: left alone: neighbouring {{.*}} another build has other code between them
  y[i] = 1;
  REQUIRE(i + 1 < n);
  y[i + 1] = 2;
}

enum { Width = 2 };
KERNEL(hides_count) {
  int i = 4 * threadIdx.x;
  // CHECK: [[@LINE+1]]:13: left alone: neighbouring {{.*}} may hide a name
  int sum = x[i];
  enum { Width = 4 };
  for (int k = 0; k < Width; ++k) sum += x[i + k];
  *y = sum;
}

// Nor is the author's own fallback.
KERNEL(fallback) {
  int i = 4 * threadIdx.x;
  if (size_t(x + i) % 8 == 0) *y = ((const short4 *)(x + i))->w;
  else *y = x[i] + x[i + 1] + x[i + 2] + x[i + 3];
}

KERNEL(minor_part) {
  int sum = 0;
  for (int a = 0; a < n; ++a)
    for (int b = 0; b < n; ++b)
      for (int c = 0; c < n; ++c) sum = sum * a + b * c;
  // CHECK: [[@LINE+1]]:31: left alone: neighbouring {{.*}} the rest of its function
  for (int k = 0; k < 4; ++k) y[4 * threadIdx.x + k] = sum;
}

// Threads whose rows are not aligned would wait in another copy of the loop.
KERNEL(meets_in_loop) {
  const short *row = x + threadIdx.x * n;
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    // CHECK: [[@LINE+1]]:12: left alone: neighbouring {{.*}} cannot be tested once for the whole loop
    sum += row[4 * i] + row[4 * i + 1] + row[4 * i + 2] + row[4 * i + 3];
    sum = __shfl_xor_sync(~0u, sum, 1);
  }
  y[threadIdx.x] = sum;
}

// Without the variable, the address would keep the fraction.
__global__ void rounds(const short *x, short *y, int n, float start) {
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += 32) {
    const int rounded = start;
    const long at = long(4 * i + 4 * rounded);
    // CHECK: [[@LINE+1]]:12: left alone: neighbouring {{.*}} cannot be tested once for the whole loop
    sum += x[at] + x[at + 1] + x[at + 2] + x[at + 3];
  }
  *y = sum;
}
