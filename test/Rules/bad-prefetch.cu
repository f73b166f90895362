// RUN: not cuahead check %s --rules=prefetch --no-verify | FileCheck %s

__global__ void hints(float *p, float *q) {
  // CHECK: [[@LINE+1]]:3: {{.*}} takes its address as an output
  asm("prefetch.global.L2 [%0];" : "=l"(p));
  // CHECK: [[@LINE+1]]:3: {{.*}} truncates its address to 32 bits
  asm volatile("prefetch.global.L1 [%0];" ::"r"((unsigned)(size_t)q));
  // CHECK-NOT: [[@LINE+1]]:3:
  asm volatile("prefetch.global.L2 [%0];" ::"l"(q));
}
