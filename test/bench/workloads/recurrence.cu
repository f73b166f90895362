// A decaying weighted average over time, one thread per channel.

#include "harness.cuh"

__global__ void recurrence(float *keys, float *values, float *out, int steps,
                           int channels) {
  int channel = blockIdx.x * blockDim.x + threadIdx.x;
  float numerator = 0, denominator = 0, exponent = -1e38f;
  for (int t = 0; t < steps; t++) {
    float key = keys[t * channels + channel];
    float value = values[t * channels + channel];
    float peak = fmaxf(exponent, key);
    float decay = expf(exponent - peak), weight = expf(key - peak);
    numerator = decay * numerator + weight * value;
    denominator = decay * denominator + weight;
    exponent = peak - 0.1f;
    out[t * channels + channel] = numerator / denominator;
  }
}

int main() {
  float *keys = bench::input<float>(4096 * 16384, 1);
  float *values = bench::input<float>(4096 * 16384, 2);
  float *out = bench::output<float>(4096 * 16384);
  bench::Timer timer;
  while (timer.next())
    recurrence<<<256, 64>>>(keys, values, out, 4096, 16384);
  timer.report(out, 4096 * 16384);
}
