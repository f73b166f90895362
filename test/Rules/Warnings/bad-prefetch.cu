// RUN: not cuahead check %s --rules=prefetch --no-verify | FileCheck %s --implicit-check-not=warning:

__global__ void hints(float *p, float *q) {
  // CHECK: [[@LINE+1]]:3: warning: {{.*}} takes its address as an output{{.*}} [prefetch]
  asm("prefetch.global.L2 [%0];" : "=l"(p));
  // CHECK: [[@LINE+1]]:3: warning: {{.*}} truncates its address to 32 bits
  asm volatile("prefetch.global.L1 [%0];" ::"r"((unsigned)(size_t)q));
  // CHECK: [[@LINE+1]]:3: warning: {{.*}} truncates its address to 32 bits
  asm volatile("prefetch.L2 [%0]; prefetch.L2 [%1+128];" ::"l"(q), "r"((unsigned)(size_t)q));
  asm volatile("prefetch.global.L2 [%0];" ::"l"(q));
  asm("prefetch.global.L2 [%0];" ::"l"(q));
  asm volatile("prefetch.local.L1 [%0];" ::"r"(0u));
}

// nvcc agrees on which of the next two kernels' prefetches it deletes.
// RUN: nvcc -arch=sm_90 -w -ptx %s -o - | FileCheck %s --check-prefix=PTX
// PTX-LABEL: .entry deleted
// PTX-NOT: prefetch
// PTX-LABEL: .entry kept
// PTX-COUNT-4: prefetch
extern "C" __global__ void deleted(float *x, int n) {
  float *ahead = x + 64;
  // CHECK: [[@LINE+1]]:3: warning: {{.*}} so nvcc deletes it
  asm("prefetch.global.L2 [%0];" : "+l"(ahead));
  for (int i = 0; i < n; ++i) {
    int unused;
    // CHECK: [[@LINE+1]]:5: warning: {{.*}} so nvcc deletes it
    asm("prefetch.global.L2 [%1];" : "=r"(unused) : "l"(x + i));
    size_t sum;
    // CHECK: [[@LINE+1]]:5: warning: {{.*}} so nvcc deletes it
    asm("add.u64 %0, %1, 128; prefetch.global.L2 [%0];" : "=l"(sum) : "l"(x + i));
  }
}

extern "C" __global__ void kept(float *x) {
  float *used = x + 64, *next;
  asm("prefetch.global.L2 [%0];" : "+l"(used));
  asm("add.u64 %0, %1, 128; prefetch.global.L2 [%0];" : "=l"(next) : "l"(x));
  *used = *next;
  int unused;
  asm("prefetch.global.L2 [%1];" : "=r"(unused) : "l"(x) : "memory");
  asm volatile("prefetch.global.L2 [%1];" : "=r"(unused) : "l"(x));
}

__device__ void touch(unsigned address) {
  // CHECK: [[@LINE+1]]:3: warning: {{.*}} so nvcc deletes it{{.*}} truncates it to 32 bits
  asm("prefetch.global.L1 [%1];" : "=r"(address) : "r"(address));
}
