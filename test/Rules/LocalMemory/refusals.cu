// Variables that stay in local memory, each with its reason.
//
// RUN: cuahead check %s --rules=local-memory --no-verify --explain -- -arch=sm_90 2>&1 | %causes | FileCheck %s

struct Big {
  double w[32];
  __device__ double first() { return w[0]; }
};
__device__ void opaque(const void *);
__device__ void sneak(const Big &big) { const_cast<Big &>(big).w[0] = 1; }
__device__ double pick(const double *a, int j) { return a[j]; }
#define AT(a, j) a[j]

__global__ void large(const int *in, int *out) {
  int a[100] = {}, b[32] = {};
  // CHECK-DAG: :[[#@LINE+1]]:3: {{.*}}too large for registers
  a[in[0]] = 1;
  // CHECK-DAG: :[[#@LINE+1]]:3: {{.*}}choice among 32 elements
  b[in[0]] = 1;
  *out = a[in[1]] + b[in[1]];
}

__global__ void addressed(const int *in, double *out) {
  double a[4] = {*out}, b[4] = {*out}, c[4] = {*out}, d[4] = {*out};
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}not just read or assigned
  double &element = a[in[0]];
  element = 1;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}not inlined
  opaque(b);
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}subscripted in 'pick', which stays as it is: this call gives 'pick' what may not be a whole local array
  out[0] = pick(c, in[0]) + pick(out, 1);
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}comes from a macro
  out[1] = 2 * AT(d, in[0] + 1) + 1;
}

__global__ void elsewhere(const int *in, double *out) {
  double a[4] = {*out};
  double *either = in[0] ? a : out;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}cannot be traced to one array
  either[in[1]] = 1;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}it is volatile
  volatile double b[4];
  b[in[0]] = a[0];
}

__global__ void parameters(Big p, Big q, Big r, Big s, int j, double *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}it is written here
  sneak(p);
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}'q.first()' needs it not to be const
  *out = q.first();
#ifdef ANOTHER_BUILD
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}'r' is named in a type or in code that is not compiled
  r.w[0] = 0;
#endif
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}'s' is named in a type
  decltype(s) other;
  other.w[0] = 1;
  *out += p.w[j] + q.w[j] + r.w[j] + s.w[j] + other.w[0];
}

template <class T> __global__ void instantiated(T p, int j, double *out) {
  *out = p.w[j];
}
// CHECK-DAG: :[[#@LINE+1]]:{{.*}}explicitly instantiated
template __global__ void instantiated<Big>(Big, int, double *);

__global__ void copy_of_written(Big *bigs, int j, double *out) {
  Big copy = bigs[0];
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}'bigs' is written here
  bigs[j].w[j] = 0;
  *out = copy.w[j];
}

__global__ void bytes_before(const unsigned *in, unsigned *out, int d) {
  unsigned w[2] = {in[0], in[1]};
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}'((unsigned char *)&w[1])[d % 4]' cannot be traced to one array
  *out = ((unsigned char *)&w[1])[d % 4];
}

struct Turn {
  float re, im;
  __device__ void operator*=(const Turn &by) {
    re = re * by.re - im * by.im;
    im = im * by.re;
  }
};
struct Limb {
  unsigned value;
  __device__ void operator+=(unsigned x) { this[1].value += (value += x) < x; }
};

__global__ void operators_that_notice_copies(Turn *turns, Limb *limbs, int j) {
  Turn a[2] = {turns[0], turns[1]};
  const Turn &first = a[0];
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}is changed by an overloaded operator
  a[j] *= first;
  Limb b[3] = {limbs[0], limbs[1], limbs[2]};
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}is changed by an overloaded operator
  b[j] += 7;
  *turns = a[0], *limbs = b[1];
}

__device__ int advance(int &j) { return ++j; }

__global__ void ordered_operands(float *out, int j) {
  float a[4] = {out[0], out[1], out[2], out[3]};
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}'(a + j)[advance(j)]' cannot be traced to one array
  *out = (a + j)[advance(j)];
}
