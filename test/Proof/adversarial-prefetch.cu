// Loops whose loads must not move to an earlier iteration. No launch is visible
// unless `main` has one.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=prefetch --prefetch-into=registers --prefetch-loops=all -- -arch=sm_90 -std=c++17

#include <cassert>
#include <cooperative_groups.h>

#define T threadIdx.x
#define LEAVE_IF(condition)                                                                        \
  if (condition)                                                                                   \
  break
#define WHEN(condition, value) ((condition) ? (value) : 0)

__device__ float store[1024];
__device__ void bump(int &i) { ++i; }
__device__ void put(float *p, int i, float x) { p[i] = x; }
__device__ void require(bool holds) {
  if (!holds)
    __trap();
}
__device__ void quit() { asm volatile("exit;"); }
__device__ int next_slot() {
  static int slot;
  return slot++;
}
__device__ int cursor;
__device__ int read_cursor() { return cursor; }
struct Walker {
  int at;
  __device__ void advance() { at += 2; }
};
struct Guard {
  int &i;
  __device__ ~Guard() { ++i; }
};

__global__ void yes_plain(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    s += a[i];
  *out = s;
}
__global__ void yes_apart(float *a, float *out, int n) {
  for (int i = T; i < n; i += 32)
    out[i] = a[i];
}

// The original may not make the load.
__global__ void no_break(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    s += a[i];
    if (s > 9)
      break;
  }
  *out = s;
}
__global__ void no_break_in_macro(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    s += a[i];
    LEAVE_IF(s > 9);
  }
  *out = s;
}
__global__ void no_return(float *a, float *out, int n) {
  for (int i = 0; i < n; ++i)
    if (a[i] == 0)
      return;
  *out = 1;
}
__global__ void no_goto(float *a, float *out, int n) {
  for (int i = 0; i < n; ++i)
    if (a[i] == 0)
      goto done;
  *out = 1;
done:;
}
__global__ void no_break_in_expression(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    s += a[i] + ({
           if (s > 9)
             break;
           1;
         });
  *out = s;
}
__global__ void no_exit_in_callee(float *a, float *out, int n) {
  for (int i = 0; i < n; ++i)
    if (a[i] == 0)
      quit();
  *out = 1;
}
__global__ void no_trap_in_callee(float *a, float *out, int n, int m) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    require(i < m);
    s += a[i];
  }
  *out = s;
}
__global__ void no_sentinel(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n && s < 9; ++i)
    s += a[i];
  *out = s;
}
__global__ void no_guard(float *a, float *out, int n, int m) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    if (s < m)
      s += a[i];
  *out = s;
}
__global__ void no_guard_in_macro(float *a, float *out, int n, int m) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    s += WHEN(s < m, a[i]);
  *out = s;
}
__global__ void no_short_circuit(float *a, float *out, int n) {
  bool all = true;
  for (int i = 0; i < n; ++i)
    all = all && a[i] > 0;
  *out = all;
}
__global__ void no_elvis(int *a, float *out, int n) {
  int s = 0;
  for (int i = 0; i < n; ++i)
    s = s ?: a[i];
  *out = s;
}
__global__ void no_continue(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    if (s > 9)
      continue;
    s += a[i];
  }
  *out = s;
}
__global__ void no_continue_in_switch(float *a, float *out, int n) {
  int s = 0;
  for (int i = 0; i < n; ++i) {
    switch (s) {
    case 9:
      continue;
    }
    s += a[i];
  }
  *out = s;
}
__global__ void no_case(float *a, float *out, int n) {
  int s = 0;
  for (int i = 0; i < n; ++i)
    switch (s) {
    case 0:
      s += a[i];
    }
  *out = s;
}
__global__ void no_empty_inner_loop(float *a, float *out, int n, int m) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    while (s < m)
      s += a[i];
  *out = s;
}
__global__ void no_uncalled_lambda(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    auto f = [&] { return a[i]; };
    if (s < 9)
      s += f();
  }
  *out = s;
}
__global__ void no_unevaluated(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    s += sizeof(a[i] + 1) + noexcept(a[i] + 1);
  *out = s;
}
__global__ void no_only_address(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    float &r = a[i];
    if (s < 9)
      s += r;
  }
  *out = s;
}
__global__ void no_other_build(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
#ifdef STOP_EARLY
    if (s > 9)
      break;
#endif
    s += a[i];
  }
  *out = s;
}

// The iterations, or the addresses, are not known ahead.
__global__ void no_bound_shrinks(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    n -= a[i] > 0;
  *out = s + n;
}
__global__ void no_bound_by_pointer(float *a, float *out, int n) {
  int *left = &n;
  for (int i = 0; i < n; ++i)
    *left -= a[i] > 0;
  *out = n;
}
__global__ void no_bound_by_lambda(float *a, float *out, int n) {
  auto cut = [&](float x) { n -= x > 0; };
  for (int i = 0; i < n; ++i)
    cut(a[i]);
  *out = n;
}
__global__ void no_bound_in_shared(float *a, float *out, int n) {
  __shared__ int left;
  left = n;
  for (int i = 0; i < left; ++i) {
    atomicSub(&left, a[i] > 0);
  }
  *out = left;
}
__global__ void no_bound_in_array(float *a, float *out, int n) {
  int left[1] = {n};
  for (int i = 0; i < left[0]; ++i)
    left[0] -= a[i] > 0;
  *out = left[0];
}
__global__ void no_bound_in_memory(float *a, int *left) {
  for (int i = 0; i < *left; ++i)
    *left -= a[i] > 0;
}
__global__ void no_bound_is_clock(float *a, float *out) {
  float s = 0;
  for (int i = 0; i < clock(); ++i)
    s += a[i];
  *out = s;
}
__global__ void no_index_by_reference(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    s += a[i];
    if (s > 9)
      bump(i);
  }
  *out = s;
}
__global__ void no_index_by_destructor(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    Guard skip{i};
    s += a[i];
  }
  *out = s;
}
__global__ void no_index_by_asm(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    s += a[i];
    asm("add.s32 %0, %0, 1;" : "+r"(i));
  }
  *out = s;
}
__global__ void no_step_changes(float *a, float *out, int n) {
  int step = 1;
  for (int i = 0; i < n; i += step)
    step += a[i] > 0;
  *out = step;
}
__global__ void no_step_is_index(float *a, float *out, int n) {
  float s = 0;
  for (int i = 1; i < n; i += i + s)
    s += a[i];
  *out = s;
}
__global__ void no_base_moves(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    s += a[i];
    a += s > 9;
  }
  *out = s;
}
__global__ void no_base_by_alias(float *a, float *out, int n) {
  float s = 0, *&base = a;
  for (int i = 0; i < n; ++i) {
    s += a[i];
    base += s > 9;
  }
  *out = s;
}
__global__ void no_offset_by_method(float *a, float *out, int n) {
  float s = 0;
  Walker w{0};
  for (int i = 0; i < n; ++i) {
    s += a[i + w.at];
    if (s > 9)
      w.advance();
  }
  *out = s;
}
__global__ void no_offset_by_binding(float *a, float *out, int n) {
  float s = 0;
  Walker w{0};
  auto &[at] = w;
  for (int i = 0; i < n; ++i) {
    s += a[i + at];
    w.at += s > 9;
  }
  *out = s;
}
__global__ void no_offset_in_shared(float *a, float *out, int n) {
  __shared__ int at[2];
  float s = 0;
  for (int i = 0; i < n; ++i) {
    s += a[i + at[0]];
    at[T & 1] = s;
    __syncthreads();
  }
  *out = s;
}
__global__ void no_offset_by_call(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    s += a[i + next_slot()];
  *out = s;
}
__global__ void no_offset_in_global(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    s += a[i + read_cursor()];
    cursor += s > 9;
  }
  *out = s;
}
__global__ void no_local_changed(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    int j = i;
    if (s > 9)
      j = 0;
    s += a[j];
  }
  *out = s;
}
__global__ void no_carried_index(int *a, float *out, int n) {
  int j = 0;
  for (int i = 0; i < n; ++i)
    j = a[j + i];
  *out = j;
}

// Something writes the memory in between.
__global__ void no_next_element(float *a, int n) {
  for (int i = 0; i < n; ++i)
    a[i + 1] = a[i] * 2;
}
__global__ void no_other_parameter(float *a, float *b, int n) {
  for (int i = 0; i < n; ++i)
    b[i] = a[i] * 2;
}
__global__ void no_write_in_callee(float *a, int n) {
  for (int i = 0; i < n; ++i)
    put(a, i + 1, a[i]);
}
__global__ void no_atomic(float *a, int n) {
  for (int i = 0; i < n; ++i)
    atomicAdd(a + n - i, a[i]);
}
__global__ void no_variable(float *a, int n) {
  for (int i = 0; i < n; ++i)
    store[i + 1] = a[i];
}
__global__ void no_write_in_step(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; a[++i] = s)
    s += a[i];
  *out = s;
}
__global__ void no_write_in_condition(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; a[i] = s, i < n; ++i)
    s += a[i] + 1;
  *out = s;
}
__global__ void no_volatile(volatile float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i)
    s += a[i];
  *out = s;
}
__global__ void no_shared(float *out, int n) {
  __shared__ float tile[64];
  float *p = n ? tile : out;
  for (int i = 0; i < n; ++i)
    tile[i + 1] = p[i];
  *out = tile[n];
}
__global__ void no_private(float *a, float *out, int n) {
  float own[64] = {1};
  float *p = T ? own : a;
  for (int i = 0; i < n; ++i)
    own[i + 1] = p[i];
  *out = own[n];
}
__global__ void no_producer_warp(float *a, float *out, int n) {
  float s = 0;
  if (T < 32)
    for (int i = 0; i < n; ++i) {
      a[i] = i;
      asm volatile("bar.sync 1, 64;");
    }
  else
    for (int i = 0; i < n; ++i) {
      asm volatile("bar.sync 1, 64;");
      s += a[i];
    }
  out[T] = s;
}
__global__ void no_other_grid(float *a, volatile int *filled, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    while (*filled <= i) {
    }
    s += a[i];
  }
  *out = s;
}
__global__ void no_ticket(float *a, int *filled, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    while (atomicOr(filled, 0) <= i) {
    }
    s += a[i];
  }
  *out = s;
}
__global__ void no_grid_sync(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    cooperative_groups::this_grid().sync();
    s += a[i];
  }
  *out = s;
}
__global__ void no_previous_grid(float *a, float *out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) {
    cudaGridDependencySynchronize();
    s += a[i];
  }
  *out = s;
}

int main() {
  float *a, *b;
  cudaMalloc(&a, 4096);
  cudaMalloc(&b, 4096);
  yes_apart<<<1, 32>>>(a, b, 1024);
  no_other_parameter<<<1, 1>>>(a, b, 512);
  no_other_parameter<<<1, 1>>>(a, a + 1, 512);
  cudaGetSymbolAddress((void **)&a, store);
  no_variable<<<1, 1>>>(a, 512);
}
