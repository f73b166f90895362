#ifndef BENCH_EMBEDDING_BAG_CUH
#define BENCH_EMBEDDING_BAG_CUH

// Each block sums the table rows that its bag names: a gather.
static __global__ void embedding_bag(float *table, int *rows, float *out,
                                     int bag_size, int width) {
  int begin = blockIdx.x * bag_size, end = begin + bag_size;
  float sum = 0;
  for (int i = begin; i < end; i++) {
    sum += table[(size_t)rows[i] * width + threadIdx.x];
  }
  out[blockIdx.x * width + threadIdx.x] = sum;
}

#endif
