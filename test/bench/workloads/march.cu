// A seven-point Laplacian, each thread marching through the planes.

#include "harness.cuh"

__global__ void march(float *in, float *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
    return;
  for (int z = 1; z < n - 1; z++) {
    int cell = (z * n + y) * n + x;
    out[cell] = in[cell - 1] + in[cell + 1] + in[cell - n] + in[cell + n] +
                in[cell - n * n] + in[cell + n * n] - 6 * in[cell];
  }
}

int main() {
  float *in = bench::input<float>(1 << 24, 1);
  float *out = bench::output<float>(1 << 24);
  bench::Timer timer;
  while (timer.next())
    march<<<dim3(8, 32), dim3(32, 8)>>>(in, out, 256);
  timer.report(out, 1 << 24);
}
