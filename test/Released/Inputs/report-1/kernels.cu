__global__ void column_sums(float *matrix, float *sums, int n) {
  float sum = 0;
  for (int row = 0; row < n; ++row)
    sum += matrix[row * n + threadIdx.x];
  sums[threadIdx.x] = sum;
}

__global__ void shift(float *from, float *to) { to[0] = from[1]; }

int main() {
  float *matrix, *sums;
  cudaMalloc(&matrix, 4 << 16);
  cudaMalloc(&sums, 4 << 8);
  column_sums<<<1, 256>>>(matrix, sums, 256);
  shift<<<1, 1>>>(sums, sums);
}
