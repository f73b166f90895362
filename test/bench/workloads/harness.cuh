// Inputs, timing and the output digest that every workload shares.

#ifndef BENCH_HARNESS_CUH
#define BENCH_HARNESS_CUH

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

inline unsigned blocks_for(size_t count) { return (count + 255) / 256; }

__device__ inline size_t thread_number() {
  return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned long long scramble(unsigned long long bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// The harness must be the same code in every variant.
// cuahead: off
template <class T>
__global__ void fill(T *data, size_t count, size_t seed, double limit) {
  size_t i = thread_number();
  if (i < count)
    data[i] = T((scramble(seed << 40 | i) >> 40) * limit / (1 << 24));
}

// cuahead: off
static __global__ void add_digest(unsigned *words, size_t count,
                                  unsigned *digest) {
  size_t i = thread_number();
  if (i < count)
    atomicAdd(digest, unsigned(scramble(i << 32 | words[i])));
}

// Reading leaves clean lines, so the timed kernel pays for no write-back.
// cuahead: off
static __global__ void evict_l2(uint4 *zeros) {
  uint4 line = zeros[thread_number()];
  if (line.x | line.y | line.z | line.w)
    __trap();
}

/// A buffer of set bits, so that an unwritten element shows in the digest.
template <class T> T *output(size_t count) {
  T *data;
  check(cudaMalloc(&data, count * sizeof(T)));
  check(cudaMemset(data, 0xff, count * sizeof(T)));
  return data;
}

/// A buffer of values from 0 up to `limit`, the same on every run.
template <class T> T *input(size_t count, size_t seed, double limit = 1) {
  T *data;
  check(cudaMalloc(&data, count * sizeof(T)));
  fill<<<blocks_for(count), 256>>>(data, count, seed, limit);
  return data;
}

/// Times the body of `while (timer.next())`, from a cold L2 each time.
class Timer {
public:
  explicit Timer(size_t runs = 9) : times(runs) {
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    check(cudaMalloc(&zeros, EvictionCount * sizeof(uint4)));
    check(cudaMemset(zeros, 0, EvictionCount * sizeof(uint4)));
  }

  bool next() {
    if (started > 0) {
      check(cudaGetLastError());
      check(cudaEventRecord(stop));
      check(cudaEventSynchronize(stop));
      check(cudaEventElapsedTime(&times[started - 1], start, stop));
    }
    if (started++ == times.size())
      return false;
    evict_l2<<<blocks_for(EvictionCount), 256>>>(zeros);
    check(cudaEventRecord(start));
    return true;
  }

  /// Prints the median time in milliseconds and a digest of the output's bits.
  template <class T> void report(T *result, size_t count) {
    size_t words = count * sizeof(T) / sizeof(unsigned);
    unsigned *sum = output<unsigned>(1), digest;
    add_digest<<<blocks_for(words), 256>>>((unsigned *)result, words, sum);
    check(cudaMemcpy(&digest, sum, sizeof digest, cudaMemcpyDeviceToHost));
    std::sort(times.begin(), times.end());
    std::printf("%.5f %08x\n", times[times.size() / 2], digest);
  }

private:
  static constexpr size_t EvictionCount = 1 << 24; // 256 MiB, well above L2.

  cudaEvent_t start, stop;
  uint4 *zeros;
  std::vector<float> times;
  size_t started = 0;
};

} // namespace bench

#endif
