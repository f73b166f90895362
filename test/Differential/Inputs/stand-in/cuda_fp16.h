#ifndef STAND_IN_CUDA_FP16_H
#define STAND_IN_CUDA_FP16_H

// A two-byte class, as CUDA's is. Fixed point is enough to tell values apart.
struct half {
  short sixteenths;
};
inline half __float2half(float value) { return {short(value * 16)}; }
inline float __half2float(half value) { return value.sixteenths / 16.0f; }

#endif
