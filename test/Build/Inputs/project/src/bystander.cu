static __global__ void negate(float *in, float *out) { out[threadIdx.x] = -in[threadIdx.x]; }

void bystander() {
  float *a, *b;
  cudaMalloc(&a, 128);
  cudaMalloc(&b, 128);
  negate<<<1, 32>>>(a, b);
}
