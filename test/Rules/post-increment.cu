// Naming the rule splits every safe `*p++` on a vector or struct.
//
// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// RUN: cuahead check %t/k.cu -- -arch=sm_90 2>&1 | FileCheck %s --check-prefix=DEFAULT --allow-empty
// RUN: cuahead fix %t/k.cu --rules=post-increment -- -arch=sm_90
// RUN: FileCheck %s --match-full-lines --strict-whitespace < %t/k.cu
// RUN: nvcc -arch=sm_90 -ptx %t/k.cu -o %t/k.ptx
// RUN: cuahead check %t/k.cu --rules=post-increment --explain -- -arch=sm_90 2>&1 | FileCheck %s --check-prefix=WHY

// nvcc 13 has no frame to lose here.
// DEFAULT-NOT: split

struct Pair {
  int key, value;
};

__global__ void split(const float4 *p, float4 *q, const Pair *r, int n) {
  //      CHECK:  float4 f = *p; // the first
  // CHECK-NEXT:  ++p;
  float4 f = *p++; // the first
  // CHECK-NEXT:  float4 g = *p, h = p[1];
  // CHECK-NEXT:  p += 2;
  float4 g = *p++, h = *p++;
  // CHECK-NEXT:  for (int i = 0; i < n; ++i) {
  // CHECK-NEXT:    *q = *p;
  // CHECK-NEXT:    ++q;
  // CHECK-NEXT:    --p;
  // CHECK-NEXT:  }
  for (int i = 0; i < n; ++i)
    *q++ = *p--;
  // CHECK-NEXT:  if (n) { f.x = r->value; ++r; } else f.y = 0;
  if (n) f.x = r++->value; else f.y = 0;
  // CHECK-NEXT:  switch (n) {
  // CHECK-NEXT:  case 1:
  // CHECK-NEXT:    g = *p;
  // CHECK-NEXT:    ++p;
  switch (n) {
  case 1:
    g = *p++;
  }
  *q = make_float4(f.x, g.y, h.z, r->key);
}

#define NEXT(p) *p++

__global__ void kept(const float4 *p, const float4 *s, const float *x, float4 *q) {
  //      CHECK:  q[0].x = *x++;
  q[0].x = *x++;
  // CHECK-NEXT:  q[1] = *x > 0 ? *p++ : q[0];
  // WHY-DAG: evaluated only under a condition
  q[1] = *x > 0 ? *p++ : q[0];
  // CHECK-NEXT:  while ((*p++).x > 0) {}
  // WHY-DAG: no statement can follow it here
  while ((*p++).x > 0) {}
  // CHECK-NEXT:  float4 g = *p++, h = *p;
  // WHY-DAG: uses the pointer again
  float4 g = *p++, h = *p;
  // CHECK-NEXT:  q[2] = NEXT(p);
  // WHY-DAG: shaped by the preprocessor
  q[2] = NEXT(p);
  auto peek = [&] { return s->x; };
  //      CHECK:  q[3].x = ((*s++).x, peek() + g.x + h.x);
  // WHY-DAG: other code could see the pointer
  q[3].x = ((*s++).x, peek() + g.x + h.x);
}
