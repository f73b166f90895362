// The host runs a `__host__ __device__` function's new text too, and with its own arguments.
//
// RUN: not cuahead check %s --rules=local-memory --no-verify --explain | FileCheck %s

struct Cell {
  float w[64];
};

static __host__ __device__ void shared(const Cell *in, Cell *out, int j) {
  // CHECK: [[@LINE+1]]:8: left alone: variable c: the host may call 'shared' too
  Cell c = *in;
  out->w[j] = 0;
  out->w[0] = c.w[j];
}

static __host__ __device__ void only_on_device(const Cell *in, Cell *out, int j) {
  // CHECK: [[@LINE+1]]:8: rewrite:
  Cell c = *in;
  out->w[j] = 0;
  out->w[0] = c.w[j];
}

__global__ void step(const Cell *in, Cell *out, int j) {
  shared(in, out, j);
  only_on_device(in, out, j);
}

int main(int j, char **) {
  Cell *a, *b, own = {};
  cudaMalloc(&a, sizeof own), cudaMalloc(&b, sizeof own);
  step<<<1, 1>>>(a, b, j);
  shared(&own, &own, j);
}
