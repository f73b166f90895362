// What cuahead sees and will not change. It has no say in the exit status.
//
// RUN: cuahead check %s --explain --no-verify --rules=post-increment -- -arch=sm_90 \
// RUN:   | FileCheck %s --implicit-check-not=advice:
// RUN: cuahead check %s --no-verify --rules=post-increment --format=json > %t.json
// RUN: jsonschema -i %t.json %source/docs/report.schema.json && grep '"kind": "split-pack"' %t.json
//
// nvcc agrees: the packs take four loads and one, and only the first two kernels compute in double.
// RUN: nvcc -O3 -arch=sm_90 -ptx %s -o - | FileCheck %s --check-prefix=PTX

// PTX-LABEL: .entry {{.*}}widened
// PTX: mul.f64
__global__ void widened(float *x) {
  // CHECK: [[@LINE+1]]:10: advice: 'x[0] * 0.1' is computed in double{{.*}} [double-arithmetic]
  x[0] = x[0] * 0.1;
}

// PTX-LABEL: .entry {{.*}}called
// PTX: .f64
// CHECK: [[@LINE+1]]:{{.*}} advice: 'pow(*x, 2.5)' is computed in double
__global__ void called(float *x) { *x = pow(*x, 2.5); }

// PTX-LABEL: .entry {{.*}}narrowed
// PTX-NOT: .f64
__global__ void narrowed(float *x) {
  x[0] = x[0] * 0.5;
  x[1] /= 3.0;
  x[2] = sqrt(x[2]) + 1.0 / 4;
}

typedef struct { float v[4]; } Loose;
struct alignas(16) Tight { float v[4]; };

// PTX-LABEL: .entry {{.*}}packs
// PTX-COUNT-4: ld.global.{{[fbu]32}}
// PTX: ld.global.v4
__global__ void packs(Loose *loose, Tight *tight, float3 *odd, float *out) {
  // CHECK: [[@LINE+2]]:13: advice: 'loose[threadIdx.x]' moves in up to 4 accesses{{.*}} [split-pack]
  // CHECK-NEXT: note: declare 'Loose' alignas(16)
  Loose a = loose[threadIdx.x];
  *out = a.v[0] + a.v[1] + a.v[2] + a.v[3];
  Tight b = tight[threadIdx.x];
  out[1] = b.v[0] + b.v[1] + b.v[2] + b.v[3];
  float3 c = odd[threadIdx.x];
  out[2] = c.x;
}

__global__ void meant(float *x, double *sum) { *sum += x[0] * 0.1; }

struct Particle { float x, rest[15]; };

__global__ void strides(float *rows, float *columns, Particle *all, int *index, int n) {
  __shared__ float tile[32][33];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // CHECK: [[@LINE+1]]:26: advice: 'rows[i * n]' does not coalesce: neighbouring threads are n elements apart [uncoalesced]
  tile[threadIdx.x][0] = rows[i * n];
  // CHECK: [[@LINE+1]]:3: advice: 'all[i].x' does not coalesce: neighbouring threads are 64 bytes apart
  all[i].x = columns[threadIdx.y * n + i] + columns[2 * i] + columns[index[i]] + columns[i / 32 * n];
  for (int step = 1; step < n; step *= 2)
    columns[0] += columns[2 * step * i];
}

template <class T> static __device__ T scaled(T x) {
  if (sizeof(T) == 8)
    return x * 0.1;
  return x + sizeof(x * 0.1);
}

static __device__ float first(const Loose *own) {
  Loose copy = *own;
  return copy.v[0];
}

static __global__ void none(float *x, float *y, int n, int step) {
  Loose own = {{x[threadIdx.x * step]}};
  if (threadIdx.x == 0)
    y[threadIdx.x * n] = scaled(first(&own));
}

static __global__ void along_y(float *x, int n) { x[threadIdx.x * n + threadIdx.y] = 0; }

void launch(float *x, int n) {
  none<<<1, 64>>>(x, x, n, 1);
  along_y<<<1, dim3(1, 64)>>>(x, n);
}
