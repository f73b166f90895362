// Copies through cooperative groups, and through libcu++'s barriers and pipelines.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90 -std=c++17

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
#define T threadIdx.x

__global__ void group(float *yes_in, float *no_out) {
  __shared__ float tile[32];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile, yes_in, sizeof tile);
  cg::wait(block);
  no_out[T] = tile[31 - T];
}

__global__ void copies_back(float *no_in, float *same) {
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, same, no_in + 32, 128);
  cg::wait(block);
}

__global__ void pipelined(float *yes_in, float *no_out) {
  __shared__ float tile[32];
  auto pipe = cuda::make_pipeline();
  pipe.producer_acquire();
  cuda::memcpy_async(&tile[T], &yes_in[T], sizeof(float), pipe);
  pipe.producer_commit();
  pipe.consumer_wait();
  no_out[T] = tile[T];
}

__global__ void block_barrier(float *yes_in, float *no_out) {
  __shared__ float tile[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> done;
  if (T == 0)
    init(&done, 32);
  __syncthreads();
  cuda::memcpy_async(&tile[T], &yes_in[T], sizeof(float), done);
  done.arrive_and_wait();
  no_out[T] = tile[31 - T];
}

__global__ void device_barrier(float *no_in, float *out, cuda::barrier<cuda::thread_scope_device> *done) {
  done->arrive_and_wait();
  out[T] = no_in[T];
}

struct Clear {
  float *data;
  __device__ void operator()() noexcept { *data = 0; }
};

__global__ void completes(float *no_in, float *same) {
  using Barrier = cuda::barrier<cuda::thread_scope_block, Clear>;
  alignas(8) __shared__ char room[sizeof(Barrier)];
  __shared__ float kept;
  (new (room) Barrier(1, Clear{same}))->arrive_and_wait();
  kept = *no_in;
}

int main() {
  float *a, *b;
  cuda::barrier<cuda::thread_scope_device> *done;
  cudaMalloc(&a, 4096), cudaMalloc(&b, 4096), cudaMalloc(&done, sizeof *done);
  group<<<1, 32>>>(a, b);
  copies_back<<<1, 32>>>(a, a);
  pipelined<<<1, 32>>>(a, b);
  block_barrier<<<1, 32>>>(a, b);
  device_barrier<<<1, 32>>>(a, b, done);
  completes<<<1, 1>>>(a, a);
}
