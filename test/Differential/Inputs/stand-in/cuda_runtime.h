// Enough of CUDA to run the generated programs on a CPU. Allocations have their
// exact size, so AddressSanitizer sees one byte too many.

#ifndef STAND_IN_CUDA_RUNTIME_H
#define STAND_IN_CUDA_RUNTIME_H

#include <atomic>
#include <barrier>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#define __device__
#define __forceinline__ inline
#define __maxnreg__(count)
#define __global__
#define __grid_constant__
#define __host__
#define __launch_bounds__(...)
#define __shared__ static

#define STAND_IN_VECTORS(name, T)                                              \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                           \
  struct alignas(4 * sizeof(T) < 16 ? 4 * sizeof(T) : 16) name##4 {            \
    T x, y, z, w;                                                              \
  };
STAND_IN_VECTORS(uchar, unsigned char)
STAND_IN_VECTORS(ushort, unsigned short)
STAND_IN_VECTORS(int, int)
STAND_IN_VECTORS(float, float)
STAND_IN_VECTORS(double, double)

struct uint3 {
  unsigned x, y, z;
};
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
inline thread_local uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim, gridDim;

namespace stand_in {

inline unsigned volume(dim3 size) { return size.x * size.y * size.z; }
inline uint3 place(unsigned number, dim3 size) {
  return {number % size.x, number / size.x % size.y, number / size.x / size.y};
}

/// Runs one block. Its threads take turns unless the first of them reaches a
/// barrier: real threads are slow to start under the sanitizers.
class Block {
public:
  /// A `std::function` for each kernel would double the time to compile.
  template <class Kernel>
  explicit Block(Kernel &kernel)
      : kernel(&kernel), call([](void *held) { (*(Kernel *)held)(); }) {}

  void run() {
    run_thread(0);
    if (others.empty())
      for (unsigned thread = 1; thread < volume(blockDim); ++thread)
        run_thread(thread);
    others.clear();
  }

  void synchronize() {
    if (threadIdx.x + threadIdx.y + threadIdx.z == 0 && others.empty())
      for (unsigned thread = 1; thread < volume(blockDim); ++thread)
        others.emplace_back(&Block::run_thread, this, thread);
    barrier.arrive_and_wait();
  }

private:
  void run_thread(unsigned thread) {
    threadIdx = place(thread, blockDim);
    call(kernel);
    barrier.arrive_and_drop();
  }

  void *kernel;
  void (*call)(void *);
  std::barrier<> barrier{volume(blockDim)};
  std::vector<std::jthread> others;
};

inline Block *current_block;

/// `launch(grid, block, kernel)(arguments...)` replaces `<<<grid, block>>>`.
template <class... Parameters>
auto launch(dim3 grid, dim3 threads, void (*kernel)(Parameters...)) {
  return [=](Parameters... arguments) {
    gridDim = grid;
    blockDim = threads;
    for (unsigned number = 0; number < volume(grid); ++number) {
      blockIdx = place(number, grid);
      auto bound = [&] { kernel(arguments...); };
      Block block(bound);
      current_block = &block;
      block.run();
    }
  };
}

/// Prints the addresses that a kernel of the aliasing test really got.
inline void trace(int kernel, const void *a, const void *b, const void *c) {
  if (threadIdx.x == 0)
    std::printf("%d %p %p %p\n", kernel, a, b, c);
}

} // namespace stand_in

inline void __syncthreads() { stand_in::current_block->synchronize(); }
inline int __syncthreads_and(int holds) {
  static std::atomic<bool> agreed = true;
  if (!holds)
    agreed = false;
  __syncthreads();
  const bool result = agreed;
  __syncthreads();
  agreed = true;
  __syncthreads();
  return result;
}
template <class T> T __ldg(const T *address) { return *address; }
template <class T> T atomicAdd(T *address, T value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation };
enum cudaMemcpyKind { cudaMemcpyDefault };

template <class T> cudaError_t cudaMalloc(T **pointer, size_t bytes) {
  if (bytes >> 40)
    return cudaErrorMemoryAllocation;
  *pointer = static_cast<T *>(std::malloc(bytes));
  return cudaSuccess;
}
template <class T> cudaError_t cudaMallocManaged(T **pointer, size_t bytes) {
  return cudaMalloc(pointer, bytes);
}
template <class T> cudaError_t cudaMallocAsync(T **pointer, size_t bytes, int) {
  return cudaMalloc(pointer, bytes);
}
template <class T>
cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width,
                            size_t height) {
  *pitch = width;
  return cudaMalloc(pointer, width * height);
}
inline cudaError_t cudaFree(void *pointer) {
  std::free(pointer);
  return cudaSuccess;
}
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes,
                              cudaMemcpyKind) {
  if (bytes != 0)
    std::memcpy(to, from, bytes);
  return cudaSuccess;
}
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

/// Only for the kernels of the aliasing test, which take three pointers.
inline cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block,
                                    void **arguments, size_t, int) {
  auto pointer = [&](int k) { return *static_cast<float **>(arguments[k]); };
  stand_in::launch(grid, block, (void (*)(float *, float *, float *))kernel)(
      pointer(0), pointer(1), pointer(2));
  return cudaSuccess;
}

#endif
