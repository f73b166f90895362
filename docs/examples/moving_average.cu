// Smooths many signals at once, one thread per signal. `./dev demo` shows what
// cuahead makes of it.

#include <cstdio>
#include <vector>

__global__ void moving_average(float *samples, float *weights, float *smoothed,
                               int length, int signals) {
  int signal = blockIdx.x * blockDim.x + threadIdx.x;
  float total = 0, total_weight = 0;
  for (int t = 0; t < length; t++) {
    // Older samples fade by a tenth at each step.
    float weight = weights[t * signals + signal];
    total = 0.9f * total + weight * samples[t * signals + signal];
    total_weight = 0.9f * total_weight + weight;
    smoothed[t * signals + signal] = total / total_weight;
  }
}

int main() {
  const int length = 4096, signals = 8192;
  std::vector<float> host(length * signals);
  for (size_t i = 0; i < host.size(); i++)
    host[i] = 1 + i % 7;

  size_t bytes = host.size() * sizeof(float);
  float *samples, *weights, *smoothed;
  cudaMalloc(&samples, bytes);
  cudaMalloc(&weights, bytes);
  cudaMalloc(&smoothed, bytes);
  cudaMemcpy(samples, host.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(weights, host.data(), bytes, cudaMemcpyHostToDevice);

  moving_average<<<signals / 64, 64>>>(samples, weights, smoothed, length,
                                       signals);

  cudaError_t status =
      cudaMemcpy(host.data(), smoothed, bytes, cudaMemcpyDeviceToHost);
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return 1;
  }
  std::printf("last value: %g\n", host.back());
  cudaFree(samples);
  cudaFree(weights);
  cudaFree(smoothed);
}
