#include <factor.h>
#include <kernels.cuh>

__global__ void scale(float *in, float *out) { out[LANE + 1] = FACTOR * in[LANE]; }
