// Two kernels that gain much, one that gains nothing, and one never launched.
#include <cstdio>

__global__ void column_dot(float *matrix, float *weights, float *out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  out[col] = 0;
  for (int row = 0; row < n; row++) {
    out[col] += matrix[row * n + col] * weights[row];
  }
}

__global__ void row_dot(float *matrix, float *weights, float *out, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  out[row] = 0;
  for (int col = 0; col < n; col++) {
    out[row] += matrix[row * n + col] * weights[col];
  }
}

__global__ void full_sum(float *in, float *partial, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  float sum = 0;
  for (int i = thread; i < n; i += stride) {
    sum += in[i];
  }
  partial[thread] = sum;
}

__global__ void spare(float *in, float *out, int n) {
  out[threadIdx.x] = 0;
  for (int i = 0; i < n; i++) {
    out[threadIdx.x] += in[i * n + threadIdx.x];
  }
}

int main(int argc, char **) {
  const int n = 8192;
  float *matrix, *weights, *out;
  cudaMalloc(&matrix, sizeof(float) * n * n);
  cudaMalloc(&weights, sizeof(float) * n);
  cudaMalloc(&out, sizeof(float) * n * 256);
  cudaMemset(matrix, 0x3c, sizeof(float) * n * n);
  cudaMemset(weights, 0x3c, sizeof(float) * n);
  for (int repeat = 0; repeat < 3; repeat++) {
    column_dot<<<32, 256>>>(matrix, weights, out, n);
    row_dot<<<128, 64>>>(matrix, weights, out, n);
    full_sum<<<n, 256>>>(matrix, out, n * n);
  }
  if (argc == 2)
    spare<<<1, 256>>>(matrix, out, n);
  cudaError_t status = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(status));
  return status != cudaSuccess;
}
