// Every promise here is kept, or is not certain to be broken.
// RUN: cuahead check %s --rules=restrict --no-verify -- -arch=sm_90 > %t || test $? = 1
// RUN: not grep warning: %t
#define R __restrict__

// Loops that test memory, and wait for nothing.
__global__ void early_out(const int *R active, const float *R in, float *R out, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) { if (!active[threadIdx.x]) break; s += in[i]; }
  out[threadIdx.x] = s;
}
__global__ void doubling(const int *R limit, int *R out) {
  int x = 1, y = 3;
  while (x < limit[0]) x *= 2;
  while (limit[1] && y < 100) y *= 3;
  out[threadIdx.x] = x + y;
}
__global__ void warms_up(const int *R active, float *R out, int n) {
  for (int i = 0; i < n && active[threadIdx.x]; ++i)
    if (i > 5) out[threadIdx.x] = i;
}
__global__ void own_flag(int *R busy) {
  int tries = 0;
  while (busy[threadIdx.x]) { if (++tries > 10) busy[threadIdx.x] = 0; }
}
__global__ void queue(const int *R enabled, int *R next, int n) {
  while (*enabled && atomicAdd(next, 1) < n) {}
}
__global__ void proper_wait(volatile int *R flag, int *R other) {
  while (*flag == 0) {}
  while (atomicAdd(other, 0) == 0) {}
}

// One buffer, and other elements.
__global__ void interleaved(float *R re, float *R im) { re[2 * threadIdx.x] = 1; im[2 * threadIdx.x] = 2; }
__global__ void optional(float *R out, float *R debug, bool want) { out[threadIdx.x] = 1; if (want) debug[threadIdx.x] = 2; }
__global__ void either(const int *R pick, float *R yes, float *R no) {
  if (pick[threadIdx.x]) yes[threadIdx.x] = 1; else no[threadIdx.x] = 2;
}
__global__ void checks(const float *R in, float *R out) { if (in != out) out[threadIdx.x] = in[threadIdx.x]; }
__device__ void add(const float *R in, float *R out) { out[threadIdx.x] += in[threadIdx.x]; }
__device__ float dot(const float *R a, const float *R b) { return a[threadIdx.x] * b[threadIdx.x]; }
__global__ void halves(float *v, int n) { add(v, v + 32); add(v + n, v); }
__global__ void only_reads(float *v) { v[threadIdx.x] = dot(v, v); }
__global__ void in_turn(float *R v, float *R w) { add(v, w); v[threadIdx.x] = 0; add(w, v); }
__global__ void derived(float *R v) {
  float *row = v + 1;
  { float *R inner = v; inner[threadIdx.x] = 1; }
  row[threadIdx.x] = v[threadIdx.x + 1];
}
__global__ void reassigned(float *R v, int n) {
  float *R row = v;
  row[threadIdx.x] = 0;
  for (int i = 0; i < n; ++i) { row = v + i * n; row[threadIdx.x] += 1; }
}
__global__ void swapped(float *R from, float *R to, int n) {
  for (int i = 0; i < n; ++i) { to[threadIdx.x] = from[threadIdx.x]; float *old = from; from = to; to = old; }
}
struct View { float *R data; __device__ float &at(int i) const { return data[i]; } };
__device__ void clear(View view) { view.at(threadIdx.x) = 0; }
__global__ void copied(View view) { clear(view); view.data[threadIdx.x] += 1; [=] { clear(view); }(); }

// Each thread touches only its own elements of `d`.
__global__ void two_rows(float *R d) {
  __shared__ float s[32];
  int t = threadIdx.x;
  s[t] = d[t]; __syncthreads(); d[t] = s[31 - t]; __syncthreads();
  s[t] = d[32 + t]; __syncthreads(); d[32 + t] = s[31 - t];
}
__global__ void respelled(float *R d) { int t = threadIdx.x; d[t * 2] = 1; __syncthreads(); d[t + t] += d[t << 1]; }
__global__ void own_rows(const int *R starts, float *R d, int n) {
  int t = threadIdx.x;
  d[starts[t]] = 1; d[n + t] = 2;
  __syncthreads();
  d[starts[t]] += d[starts[t] + 1] + d[starts[t] > 0 ? n + t : 2 * n + t];
}
// The barrier is outside the life of each pointer.
__device__ void put(float *R to, float value) { to[threadIdx.x] = value; }
__device__ float get(const float *R from) { return from[31 - threadIdx.x]; }
__global__ void between_calls(float *R out) {
  __shared__ float s[32];
  put(s, 1); __syncthreads(); out[threadIdx.x] = get(s);
}
__global__ void ticket(const float *R in, float *R partial, unsigned *R count) {
  partial[blockIdx.x] = in[blockIdx.x];
  __threadfence();
  if (atomicInc(count, 99) == 0) partial[blockIdx.x] *= in[0];
}
__global__ void progress(float *R x, int *R done, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    x[i] *= 2;
    __threadfence();
    if (atomicAdd(done, 1) < 0) return;
  }
}
// What is read before the wait is no result of the previous grid.
__global__ void weights(const float *R w, const float *x, float *R y) {
  float first = w[0];
  cudaGridDependencySynchronize();
  y[threadIdx.x] = first * w[1] * x[threadIdx.x];
}

int main(int argc, char **) {
  float *a, *b; int *flags;
  cudaMalloc(&a, 4096); cudaMalloc(&b, 4096); cudaMalloc(&flags, 4096);
  early_out<<<1, 32>>>(flags, a, b, 100);
  interleaved<<<1, 32>>>(a, a + 1);
  optional<<<1, 32>>>(a, a, false);
  optional<<<1, 32>>>(a, argc > 1 ? b : a, argc > 1);
  either<<<1, 32>>>(flags, a, a);
  checks<<<1, 32>>>(a, a);
  halves<<<1, 32>>>(a, argc);
  two_rows<<<1, 32>>>(a);
  between_calls<<<1, 32>>>(a);
  ticket<<<8, 1>>>(a, b, (unsigned *)flags);
}
