// A refusal that comes of a limit on work says so, and names the function.
//
// RUN: cuahead check %s --rules=restrict --no-verify --explain | FileCheck %s --implicit-check-not=escapes

// CHECK: [[@LINE+2]]:{{.*}} 'in' not made __restrict__
// CHECK: note: the proof reached its limit on work in 'descend'
static __global__ void copy(float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }

template <int Depth> static void descend(float *in, float *out) {
  if constexpr (Depth == 0)
    copy<<<1, 32>>>(in, out);
  else
    descend<Depth - 1>(in, out);
}

int main() {
  float *a, *b;
  cudaMalloc(&a, 128), cudaMalloc(&b, 128);
  descend<80>(a, b);
  descend<80>(b, a);
}
