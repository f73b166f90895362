#include "cuahead.cuh"

__global__ void halve(const short *x, short *y, int n, int at) {
  auto x_pack = cuahead::reads(x, at);
  auto y_pack = cuahead::writes(y, cuahead::minus(at));
#pragma unroll
  for (auto pass : cuahead::block_packs(
           cuahead::from<int>(threadIdx.x).below(n).by(blockDim.x), x_pack,
           y_pack))
    for (auto pack : pass) {
      pack.load();
#pragma unroll
      for (int i : pack)
        y_pack[i - at] = x_pack[at + i] / 2;
      pack.store();
    }
}

__global__ void negate(float *x, size_t n) {
  auto x_pack = cuahead::updates(x);
#pragma unroll
  for (auto pass : cuahead::grid_packs(
           cuahead::from<size_t>(blockIdx.x * size_t(blockDim.x) + threadIdx.x)
               .below(n)
               .by(gridDim.x * blockDim.x),
           x_pack))
    for (auto pack : pass) {
      pack.load();
#pragma unroll
      for (size_t i : pack)
        x_pack[i] = -x_pack[i];
      pack.store();
    }
}

__global__ void differences(const float *x, float *y, int n) {
  const int row = threadIdx.x * n;
  auto x_pack = cuahead::reads_cached(x, row);
  auto x_next_pack = cuahead::reads(x, row, 1).unaligned();
  auto y_pack = cuahead::writes(y, row);
#pragma unroll
  for (auto pass : cuahead::thread_packs(cuahead::from<int>(0).below(n), x_pack,
                                         x_next_pack, y_pack))
    for (auto pack : pass) {
      pack.load();
#pragma unroll
      for (int i : pack)
        y_pack[row + i] = x_pack[row + i] - x_next_pack[row + i + 1];
      pack.store();
    }
}

__global__ void column_sums(const float *x, float *sums, int rows, int n) {
  for (int row = 0; row < rows;) {
    const int batch =
        cuahead::apart<8>(cuahead::stores(&sums[threadIdx.x], 0),
                          cuahead::loads(&x[row * n + threadIdx.x], n))
            ? 8
            : 1;
    const int first = row;
    float x_batch[8];
#pragma unroll
    for (int k = 0; k < 8 && k < batch && row < rows; ++k, ++row)
      x_batch[k] = x[row * n + threadIdx.x];
    row = first;
    float sums_held = sums[threadIdx.x];
#pragma unroll
    for (int k = 0; k < 8 && k < batch && row < rows; ++k, ++row)
      sums_held += x_batch[k];
    sums[threadIdx.x] = sums_held;
  }
}
