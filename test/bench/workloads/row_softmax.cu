// The running maximum and sum of an online softmax, one block per row.

#include "harness.cuh"

__global__ void row_softmax(float *logits, float *partial, int length) {
  size_t row_start = (size_t)blockIdx.x * length;
  float peak = -1e38f, sum = 0;
  for (int i = threadIdx.x; i < length; i += blockDim.x) {
    float logit = logits[row_start + i];
    if (logit > peak) {
      sum = sum * expf(peak - logit) + 1;
      peak = logit;
    } else {
      sum += expf(logit - peak);
    }
  }
  partial[blockIdx.x * blockDim.x + threadIdx.x] = sum + peak;
}

int main() {
  float *logits = bench::input<float>(256 * 131072, 1);
  float *partial = bench::output<float>(256 * 256);
  bench::Timer timer;
  while (timer.next())
    row_softmax<<<256, 256>>>(logits, partial, 131072);
  timer.report(partial, 256 * 256);
}
