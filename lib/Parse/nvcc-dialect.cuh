// Read before every CUDA file, so that Clang accepts what nvcc does. It is only
// parsed: declarations are enough, and Analysis/Api.cpp says what they do.
#pragma clang system_header

// CCCL declares it again for both sides, which to Clang is no overload.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#pragma clang force_cuda_host_device begin
#include <assert.h>
#pragma clang force_cuda_host_device end
#pragma pop_macro("NDEBUG")
#define __assert_fail __clang_assert_fail

// The wrapper wants only the version from cuda.h, which nvcc does not include.
#define __cuda_cuda_h__
#define cuuint32_t unsigned
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)

// nvcc's built-in variables are plain structs, which programs copy.
#define threadIdx __clang_threadIdx
#define blockIdx __clang_blockIdx
#define blockDim __clang_blockDim
#define gridDim __clang_gridDim
#include <__clang_cuda_builtin_vars.h>
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim
// The wrapper would have cuRAND declare them again, with Clang's types.
#define CURAND_MTGP32_KERNEL_H
#include <__clang_cuda_builtin_vars.h>
#undef CURAND_MTGP32_KERNEL_H
extern const __attribute__((device)) uint3 threadIdx, blockIdx;
extern const __attribute__((device)) dim3 blockDim, gridDim;
#include <__clang_cuda_runtime_wrapper.h>

#undef __assert_fail
#undef __cuda_cuda_h__
#undef cuuint32_t
#undef CUDA_VERSION
#undef __CUDACC__
#define __CUDACC__ 1
#define __CUDACC_VER__ "__CUDACC_VER__ is no longer supported"
// See Respell.cpp.
#define __Shared__ extern __shared__
#define __Both__ __host__ __device__
#undef __managed__
#define __managed__ __attribute__((device))
#undef __grid_constant__
#define __grid_constant__ __attribute__((annotate("grid_constant")))
#undef __cluster_dims__
#define __cluster_dims__(...)
#undef __block_size__
#define __block_size__(...)
#undef __maxnreg__
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define __maxnreg__(...) __attribute__((annotate("maxnreg")))
#endif
#undef __inline_hint__
#define __inline_hint__
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

// nvcc includes these by itself.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

#define CUAHEAD_MIN_MAX(Result, Left, Right)                                   \
  __host__ Result min(Left, Right);                                            \
  __host__ Result max(Left, Right);
#define CUAHEAD_INTEGER_MIN_MAX(T)                                             \
  CUAHEAD_MIN_MAX(T, T, T)                                                     \
  CUAHEAD_MIN_MAX(unsigned T, unsigned T, unsigned T)                          \
  CUAHEAD_MIN_MAX(unsigned T, T, unsigned T)                                   \
  CUAHEAD_MIN_MAX(unsigned T, unsigned T, T)
CUAHEAD_INTEGER_MIN_MAX(int)
CUAHEAD_INTEGER_MIN_MAX(long)
CUAHEAD_INTEGER_MIN_MAX(long long)
CUAHEAD_MIN_MAX(float, float, float)
CUAHEAD_MIN_MAX(double, double, double)
CUAHEAD_MIN_MAX(double, float, double)
CUAHEAD_MIN_MAX(double, double, float)
#undef CUAHEAD_INTEGER_MIN_MAX
#undef CUAHEAD_MIN_MAX
__host__ float rsqrtf(float);
__host__ double rsqrt(double);

#define CUAHEAD_LOAD(name) template <class T> __device__ T name(const T *);
#define CUAHEAD_STORE(name)                                                    \
  template <class T, class U> __device__ void name(T *, U);
CUAHEAD_LOAD(__ldca)
CUAHEAD_LOAD(__ldcg)
CUAHEAD_LOAD(__ldcs)
CUAHEAD_LOAD(__ldcv)
CUAHEAD_LOAD(__ldlu)
CUAHEAD_STORE(__stcg)
CUAHEAD_STORE(__stcs)
CUAHEAD_STORE(__stwb)
CUAHEAD_STORE(__stwt)
#undef CUAHEAD_LOAD
#undef CUAHEAD_STORE

enum __nv_atomic_order {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum __nv_thread_scope {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define CUAHEAD_ATOMIC(name)                                                   \
  template <class T, class... Rest>                                            \
  __device__ T __nv_atomic_##name(T *, Rest...);
CUAHEAD_ATOMIC(load)
CUAHEAD_ATOMIC(load_n)
CUAHEAD_ATOMIC(store)
CUAHEAD_ATOMIC(store_n)
CUAHEAD_ATOMIC(exchange)
CUAHEAD_ATOMIC(exchange_n)
#define CUAHEAD_ATOMIC_UPDATE(name)                                            \
  CUAHEAD_ATOMIC(name) CUAHEAD_ATOMIC(fetch_##name)
CUAHEAD_ATOMIC_UPDATE(add)
CUAHEAD_ATOMIC_UPDATE(sub)
CUAHEAD_ATOMIC_UPDATE(min)
CUAHEAD_ATOMIC_UPDATE(max)
CUAHEAD_ATOMIC_UPDATE(and)
CUAHEAD_ATOMIC_UPDATE(or)
CUAHEAD_ATOMIC_UPDATE(xor)
#undef CUAHEAD_ATOMIC_UPDATE
#undef CUAHEAD_ATOMIC
template <class... All> __device__ bool __nv_atomic_compare_exchange(All...);
template <class... All> __device__ bool __nv_atomic_compare_exchange_n(All...);
__device__ void __nv_atomic_thread_fence(int, int = 0);

template <class T, __SIZE_TYPE__ Size = sizeof(T)> struct __nv_128_bits {};
template <class T> struct __nv_128_bits<T, 16> {
  typedef T type;
};
#define CUAHEAD_WIDE_ATOMICS(scope)                                            \
  __device__ float2 atomicAdd##scope(float2 *, float2);                        \
  __device__ float4 atomicAdd##scope(float4 *, float4);                        \
  template <class T>                                                           \
  __device__ typename __nv_128_bits<T>::type atomicCAS##scope(T *, T, T);      \
  template <class T>                                                           \
  __device__ typename __nv_128_bits<T>::type atomicExch##scope(T *, T);
CUAHEAD_WIDE_ATOMICS()
CUAHEAD_WIDE_ATOMICS(_block)
CUAHEAD_WIDE_ATOMICS(_system)
#undef CUAHEAD_WIDE_ATOMICS
__device__ unsigned short atomicCAS(unsigned short *, unsigned short,
                                    unsigned short);
__device__ void __nanosleep(unsigned);
__device__ unsigned __isGridConstant(const void *);
