// A third party's header, included as a system header.

__device__ inline unsigned random(unsigned *state) { return *state = *state * 5 + 1; }

__device__ inline void fast_store(float *to, float value) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  *to = value;
#else
  printf("needs sm_90a\n");
#endif
}

template <class Work> __global__ void apply(Work work) { work(); }
template <class Work> void run_on_device(Work work) { apply<<<1, 1>>>(work); }
