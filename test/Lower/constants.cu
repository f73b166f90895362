// No build runs the initialiser of a constexpr number, so the proof does not either.
//
// RUN: cuahead dump %s --instructions | FileCheck %s

#ifndef QUALIFIER
#define QUALIFIER constexpr
#endif

__device__ constexpr int twice(int number) { return 2 * number; }
__device__ constexpr int chosen() {
#ifdef OTHER
  return 0;
#else
  return 6;
#endif
}

// CHECK-LABEL: kernel folded
// CHECK-NOT:   call
// CHECK:       [[EIGHT:r[0-9]+]] = constant 8
// CHECK-NEXT:  store {{r[0-9]+}} [[EIGHT]] bytes=4
// CHECK:       [[SIX:r[0-9]+]] = constant 6
// CHECK-NEXT:  [[VARIED:r[0-9]+]] = vary per-build [[SIX]]
// CHECK-NEXT:  store {{r[0-9]+}} [[VARIED]] bytes=4
// CHECK-NOT:   call
__global__ void folded(int *out) {
  constexpr int fixed = twice(4);
  constexpr int varying = chosen();
  *out = fixed + varying;
}

// CHECK-LABEL: kernel constant_in_this_build
// CHECK:       call
__global__ void constant_in_this_build(int *out) {
  QUALIFIER int number = twice(4);
  *out = number;
}
