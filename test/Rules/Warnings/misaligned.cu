// RUN: not cuahead check %s --rules=misaligned --no-verify --format=json > %t.json
// RUN: jsonschema -i %t.json %source/docs/report.schema.json
// RUN: not cuahead check %s --rules=misaligned --no-verify | FileCheck %s --implicit-check-not=warning:
// RUN: cuahead check %s --rules=race --no-verify

// Whatever the pointer is, neighbouring threads cannot both be aligned.
__global__ void by_thread(const float *x, float4 *out) {
  // CHECK: [[@LINE+2]]:{{.*}} warning: '*reinterpret_cast<const float4 *>(x + threadIdx.x)' is not aligned to the 16 bytes that its type needs [misaligned]
  // CHECK: note: {{.*}} so the two cannot both be aligned
  out[threadIdx.x] = *reinterpret_cast<const float4 *>(x + threadIdx.x);
}

__global__ void padded_tile(const float4 *x) {
  __shared__ float tile[32][33];
  // CHECK: [[@LINE+1]]:3: warning: {{.*}} 16 bytes
  reinterpret_cast<float4 &>(tile[threadIdx.x][0]) = x[threadIdx.x];
}

__global__ void declared(double *out) {
  __shared__ __align__(16) char bytes[64];
  // CHECK: [[@LINE+2]]:{{.*}} warning: {{.*}} 8 bytes
  // CHECK: note: {{.*}} it is 4 bytes past such an address
  *out = *(double *)(bytes + 4);
}

// CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} 8 bytes
template <class Wide> __device__ Wide fetch(const float *from) { return *(const Wide *)from; }
__global__ void odd_rows(const float *x, float2 *out, int width) { out[threadIdx.x] = fetch<float2>(x + threadIdx.x * width); }

// CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} 16 bytes
__global__ void past_start(float *x) { ((float4 *)(x + 1))[threadIdx.x] = float4(); }
// CHECK: [[@LINE+1]]:{{.*}} warning: 'x[threadIdx.x]' is not aligned
__global__ void cast_on_host(float4 *x) { x[threadIdx.x] = float4(); }

struct __attribute__((packed)) Packed { char tag; double value; };
__global__ void near_misses(float *x, float *unseen, Packed *records, int width) {
  __shared__ float loose[64];
  float *own = x + threadIdx.x;
  *(float4 *)(x + 4 * threadIdx.x) = *(float4 *)(loose + 1);
  *(float3 *)own = float3();
  if (threadIdx.x % 4 == 0) *(float4 *)own = float4();
  if ((size_t)own % 16 == 0) *(float4 *)own = float4();
  if (width % 4 == 0) *(float4 *)(x + threadIdx.x * width) = float4();
  *(float4 *)(unseen + 1) = float4();
  ((Packed *)x)[threadIdx.x].value = records[threadIdx.x].value;
  // cuahead: off(misaligned)
  *(float4 *)(x + 1) = float4();
}
__global__ void undoes_offset(float *x) { *(float4 *)(x + 3) = float4(); }
__global__ void dispatched(float *x) { *(float4 *)x = float4(); }

static bool is_aligned(const void *p) { return (size_t)p % 16 == 0; }
static void dispatch(float *x) { if (is_aligned(x)) dispatched<<<1, 1>>>(x); }

float *unseen();
int main() {
  float *a;
  cudaMalloc(&a, 4096);
  odd_rows<<<1, 32>>>(a, (float2 *)a, 7);
  past_start<<<1, 32>>>(a);
  cast_on_host<<<1, 32>>>((float4 *)(a + 2));
  near_misses<<<1, 32>>>(a, unseen(), (Packed *)a, 7);
  undoes_offset<<<1, 1>>>(a + 1);
  dispatch(a + 1);
}
