// Whether a launch fills the GPU depends on the architecture in the flags.
//
// RUN: not cuahead check %s --rules=prefetch --no-verify --explain -- -arch=sm_90 | FileCheck %s --check-prefix=LARGE
// RUN: cuahead check %s --rules=prefetch --no-verify --explain -- -arch=sm_75 | FileCheck %s --check-prefix=SMALL

// LARGE: its 65536 threads are too few
// SMALL: left alone: {{.*}} nvcc can batch its loads
__global__ void column_sums(const float *matrix, float *out, int rows) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += matrix[size_t(row) * 65536 + column];
  out[column] = sum;
}

int main() {
  float *matrix, *out;
  cudaMalloc(&matrix, 1 << 28), cudaMalloc(&out, 1 << 18);
  column_sums<<<unsigned(ceil(float(65536)) / float(256)), 256>>>(matrix, out, 1024);
}
