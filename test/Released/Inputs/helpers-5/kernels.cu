#include "cuahead.cuh"

__global__ void gray(const unsigned char *rgba, unsigned char *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto rgba_pack = cuahead::load_neighbours<4>(rgba, 4 * i);
  y[i] = (rgba_pack[0] + rgba_pack[1] + rgba_pack[2]) * rgba_pack[3] >> 10;
}

__global__ void twice(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

void launch(float *x, int blocks) { twice<<<blocks, 256>>>(x); }
