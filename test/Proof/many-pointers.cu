// However many pointers a struct holds, the parameters after it are followed.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -I%S/Inputs
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -I%S/Inputs -DLARGE

#include "ballast.cuh"

struct Tables {
  float *weights[94], *biases[94], *scale;
};

__global__ void reads(Tables tables, int *yes_kind, float *yes_out) {
  yes_out[threadIdx.x] = tables.weights[yes_kind[threadIdx.x]][0] * *tables.scale;
}

__global__ void writes(Tables tables, int *yes_kind, float *no_in) {
  tables.biases[yes_kind[threadIdx.x]][threadIdx.x] = no_in[threadIdx.x];
}

int main() {
  ballast<20>();
  Tables tables;
  float *weights, *other, *out;
  int *kind;
  cudaMalloc(&weights, 4096), cudaMalloc(&other, 4096), cudaMalloc(&out, 4096), cudaMalloc(&kind, 4096);
  for (int each = 0; each < 94; ++each)
    tables.weights[each] = tables.biases[each] = weights + each;
  tables.biases[93] = other;
  tables.scale = weights;
  reads<<<1, 32>>>(tables, kind, out);
  writes<<<1, 32>>>(tables, kind, other);
}
