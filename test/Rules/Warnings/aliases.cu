// An element that is written is reached through a restrict pointer and by another way.
// RUN: not cuahead check %s --rules=restrict --no-verify | FileCheck %s --implicit-check-not=warning:
// RUN: not cuahead check %s --rules=restrict --no-verify --format=json > %t.json
// RUN: jsonschema -i %t.json %source/docs/report.schema.json
// RUN: grep '"subject": "promise from"' %t.json
#define R __restrict__

// CHECK: [[@LINE+5]]:{{.*}} warning: 'in' is __restrict__, but the program breaks that promise [restrict]
// CHECK: note: this launch passes the same memory as 'in' and 'out'
// CHECK: note: 'out' is written here
// CHECK: note: the same element is read here, through 'in'
// CHECK: [[@LINE+1]]:{{.*}} warning: 'out' is __restrict__
__global__ void scale(const float *R in, float *R out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > 0) out[i] = 2 * in[i];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'to' is __restrict__
__global__ void shift(const float *from, float *R to) { to[threadIdx.x] = from[threadIdx.x]; }

// CHECK: [[@LINE+1]]:{{.*}} warning: 'debug' is __restrict__
__global__ void optional(float *out, float *R debug, bool want) { out[threadIdx.x] = 1; if (want) debug[threadIdx.x] = 2; }

// CHECK: [[@LINE+1]]:{{.*}} warning: 'to' is __restrict__
__global__ void in_chunks(const float *from, float *R to, int chunks) {
  int size = 1024 / chunks;
  for (int i = blockIdx.x * size; i < (blockIdx.x + 1) * size; i += blockDim.x) to[i + threadIdx.x] = from[i + threadIdx.x];
}

// No launch is needed, and one warning serves both instances.
// CHECK: [[@LINE+2]]:{{.*}} warning: 'from' is __restrict__
// CHECK: [[@LINE+1]]:{{.*}} warning: 'to' is __restrict__
template <class T> __device__ void add(const T *R from, T *R to, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) to[i] = from[i] + 1;
}
template <class T> __device__ void add_in_place(T *values, size_t n) { add(values, values, n); }
__global__ void wrappers(int *ints, float *floats, size_t n) { add_in_place(ints, n); add_in_place(floats, n); }

__global__ void on_local(float *p) {
  // CHECK: [[@LINE+1]]:{{.*}} warning: 'mine' is __restrict__
  float *R mine = p + threadIdx.x;
  *mine = 1;
  p[threadIdx.x] += 2;
  // cuahead: off(restrict)
  float *R excused = p + 100;
  excused[threadIdx.x] = p[100 + threadIdx.x];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'source' is __restrict__
struct Job { int n; const float *R source; float *target; };
__global__ void on_member(Job job) { job.target[threadIdx.x] = job.source[threadIdx.x]; }

class Writer {
  // CHECK: [[@LINE+1]]:{{.*}} warning: 'cursor' is __restrict__
  float *R cursor;
public:
  __device__ explicit Writer(float *start) : cursor(start) {}
  __device__ void put(float value) { *cursor++ = value; }
};
__global__ void on_own_object(float *p) {
  Writer out(p + 2 * threadIdx.x);
  auto twice = [&](float value) { out.put(value); out.put(value); };
  twice(p[2 * threadIdx.x + 1]);
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'data' is __restrict__
struct View { float *R data; };
__device__ void copy(View from, View to) { to.data[threadIdx.x] = from.data[threadIdx.x]; }
__global__ void on_two_objects(float *p) { copy({p}, {p}); }

__device__ float table[64];
// CHECK: [[@LINE+1]]:{{.*}} warning: 'view' is __restrict__
__device__ void bump(const float *R view) { table[threadIdx.x] = view[threadIdx.x] + 1; }
__global__ void on_global() { bump(table); }

// cuahead: off
__global__ void silenced(const float *R in, float *R out) { out[threadIdx.x] = in[threadIdx.x]; }

int main(int argc, char **) {
  float *a;
  cudaMalloc(&a, 4096);
  scale<<<argc, 256>>>(a, a, argc);
  shift<<<1, 32>>>(a + 1, a);
  optional<<<1, 32>>>(a, a, true);
  in_chunks<<<argc, 32>>>(a, a, argc);
  on_member<<<1, 32>>>({32, a, a});
  silenced<<<1, 32>>>(a, a);
}
