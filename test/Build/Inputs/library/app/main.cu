#include "image.h"
__global__ void own(float *from, float *to) { to[threadIdx.x] = from[threadIdx.x]; }
int main() {
  float *a = allocate(), *b = allocate();
  blur(a, b);
  scale(b, a);
  own<<<1, 32>>>(a, b);
}
