__global__ void smooth(float *in, float *out, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int row = 0; row < rows; row++) {
    sum = 0.5f * sum + in[row * columns + column];
    out[row * columns + column] = sum;
  }
}

int main() {
  float *a, *b;
  cudaMalloc(&a, 4096 * 1024 * sizeof(float));
  cudaMalloc(&b, 4096 * 1024 * sizeof(float));
  smooth<<<16, 64>>>(a, b, 4096, 1024);
}
