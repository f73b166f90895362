#include "image.h"
static __global__ void blurring(float *sharp, float *soft) { soft[threadIdx.x] = sharp[threadIdx.x + 1]; }
static __global__ void scaling(float *small, float *large) { large[threadIdx.x] = 2 * small[threadIdx.x]; }
float *allocate() {
  float *made;
  cudaMalloc(&made, 256);
  return made;
}
void blur(float *in, float *out) { blurring<<<1, 32>>>(in, out); }
void scale(float *in, float *out) { scaling<<<1, 32>>>(in, out); }
