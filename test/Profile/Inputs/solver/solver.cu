#include <cstdlib>

__global__ void column_sums(float *matrix, float *sums, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int row = 0; row < rows; ++row)
    sum += matrix[row * columns + column];
  sums[column] = sum;
}

__global__ void row_sums(float *matrix, float *sums, int columns) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int column = 0; column < columns; ++column)
    sum += matrix[row * columns + column] * 0.1; // <script>document.title = "run"</script> &amp;
  sums[row] = sum;
}

__global__ void set_up(float *in, float *out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    out[i] = in[i];
}

__global__ void unused(float *in, float *out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    out[i] = in[i];
}

int main(int count, char **words) {
  int n = atoi(words[1]);
  float *a, *b;
  cudaMalloc(&a, 4L * n * n);
  cudaMalloc(&b, 4L * n * n);
  set_up<<<1, 256>>>(a, b, n);
  column_sums<<<n / 128, 128>>>(b, a, n, n);
  row_sums<<<n / 128, 128>>>(b, a, n);
  if (count > 2)
    unused<<<1, 256>>>(a, b, n);
}
