#include "cuahead.cuh"

struct Body {
  float mass, at[6];
};
struct Bodies {
  Body *in, *out;
};

__global__ void rows(const float *__restrict__ a, const int *__restrict__ index, float *__restrict__ out, int n) {
  float sum = 0;
  cuahead::prefetch<16>(cuahead::from<int>(0).below(n),
      [&](int j) {
        return cuahead::values(cuahead::contiguous(&a[threadIdx.x * n + j]));
      },
      [&](int, float a_j) {
    sum += a_j;
  });
  cuahead::prefetch<8>(cuahead::from<int>(n - 1).down_to(0).by(2),
      [&](int j) {
        return cuahead::values(
            index[j],
            index[j] > 0 ? a[index[j]] : cuahead::skipped());
      },
      [&](int, int index_j, float a_j) {
    if (index_j > 0)
      sum += a_j;
  });
  *out = sum;
}

__global__ void bodies(Bodies v) { v.out[threadIdx.x] = cuahead::read_only(v.in[threadIdx.x]); }

__global__ void bins(const int *__restrict__ in, ushort4 *__restrict__ out) {
  int counts[4] = {};
  ushort4 v = *out;
  cuahead::at(counts, in[0]) += 1;
  cuahead::lane<unsigned short>(v, in[1] & 3) = cuahead::get(counts, in[2]);
  *out = v;
}
