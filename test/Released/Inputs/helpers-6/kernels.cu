#include "cuahead.cuh"

__global__ void bins(const int *in, double *out) {
  double counts[4] = {};
  cuahead::at(counts, in[0]) += 1;
  *out = cuahead::get(counts, in[1]);
}

struct Axes {
  double along[3];
  __device__ double &operator[](int axis) { return along[axis]; }
};

__global__ void wrapped(Axes *io, int axis) {
  Axes copy = *io;
  copy[axis] = 0;
  *io = copy;
}
