// Host functions that call themselves.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -arch=sm_90

#define T threadIdx.x

static float *fresh() {
  float *p;
  cudaMalloc(&p, 4096);
  return p;
}
void keep(float *);
float *kept();

__global__ void level(float *yes_in, float *out) { out[T] = yes_in[T]; }
static void swaps(float *a, float *b, int n) {
  if (n > 1)
    swaps(b, a + 32, n - 1);
  level<<<1, 32>>>(a, b);
}

__global__ void rotated(float *no_in, float *out) { out[T] = no_in[T]; }
static void rotates(float *a, float *b, float *c, float *d, float *e, int n) {
  rotated<<<1, 32>>>(a, b);
  if (n)
    rotates(b, c, d, e, e, n - 1);
}

__global__ void returned(float *no_in, float *out) { out[T] = no_in[T]; }
static float *last(float *a, float *b, int n) { return n ? last(b, b, n - 1) : a; }

__global__ void remembered(float *no_in, float *out) { out[T] = no_in[T]; }
static float *latest;
static void remembers(float *a, float *b, int n) {
  latest = a;
  if (n)
    remembers(b, b, n - 1);
}

__global__ void handed_on(float *no_in, float *out) { out[T] = no_in[T]; }
static void hands_on(float *a, float *b, int n) {
  if (n)
    hands_on(b, nullptr, n - 1);
  else
    keep(a);
}

int main(int n, char **) {
  swaps(fresh(), fresh(), n);
  rotates(fresh(), fresh(), fresh(), fresh(), fresh(), n);
  float *a = fresh(), *b = fresh(), *c = fresh();
  returned<<<1, 32>>>(a, last(fresh(), a, n));
  remembers(fresh(), b, n);
  remembered<<<1, 32>>>(b, latest);
  hands_on(fresh(), c, n);
  handed_on<<<1, 32>>>(c, kept());
}
