#include "api/copy.h"
__global__ void copy(float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }
