// Types, inputs and digests for the programs that kernel_case.py writes.

#ifndef BUFFERS_CUH
#define BUFFERS_CUH

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>

// Sanitizers would spend most of their time on the code that sets a case up.
#ifdef __NVCC__
#define UNCHECKED
#else
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#endif

struct Item {
  float weight;
  short kind, count;
  int link;
};
struct Row {
  double cells[8];
};
struct Bits {
  unsigned low : 9;
  int high : 23;
};

#ifdef OTHER_BUILD
using Tag = long;
#else
using Tag = char;
#endif

/// Folds a value into a checksum that depends on the order of the calls.
__host__ __device__ inline unsigned mix(unsigned sum, double value) {
  return sum * 31 + unsigned((long long)(value * 16));
}

/// Values are small and positive, so that no generated expression overflows.
inline int draw(unsigned &state) {
  state = state * 1664525 + 1013904223;
  return (state >> 16) % 97 + 1;
}

template <class T> void randomize(T &value, unsigned &state) {
  value = T(draw(state) * 1.25);
}
inline void randomize(half &value, unsigned &state) {
  value = __float2half(draw(state) * 0.25f);
}
inline void randomize(Item &item, unsigned &state) {
  item = {draw(state) * 0.5f, short(draw(state)), short(draw(state)),
          draw(state)};
}
inline void randomize(Row &row, unsigned &state) {
  for (double &cell : row.cells)
    cell = draw(state);
}
inline void randomize(Bits &bits, unsigned &state) {
  bits = {unsigned(draw(state)), draw(state)};
}
inline void randomize(float4 &v, unsigned &state) {
  v = {draw(state) * 0.5f, draw(state) * 1.f, draw(state) * 2.f, 7.f};
}
inline void randomize(double2 &v, unsigned &state) {
  v = {draw(state) * 0.5, draw(state) * 1.0};
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::printf("CUDA error %d\n", int(status));
    std::exit(1);
  }
}

template <class T> T *upload(int count, unsigned seed) {
  T *host = new T[count], *device;
  for (int i = 0; i < count; ++i)
    randomize(host[i], seed);
  check(cudaMalloc(&device, count * sizeof(T)));
  check(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyDefault));
  delete[] host;
  return device;
}

/// Prints a digest of a buffer's bytes, and frees it.
template <class T> void report(T *device, int count) {
  unsigned char *host = new unsigned char[count * sizeof(T)];
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(host, device, count * sizeof(T), cudaMemcpyDefault));
  unsigned digest = 0;
  for (size_t i = 0; i < count * sizeof(T); ++i)
    digest = digest * 16777619 + host[i];
  std::printf(" %08x", digest);
  delete[] host;
  check(cudaFree(device));
}

#endif
