// Skipped text opens a function to unknown callers only where it could call it.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict --whole-program

#define COPY(in, out) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void only_defined(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
struct Model {
  virtual void evaluate(float *in, float *out) = 0;
};
struct Pair : Model {
  void evaluate(float *in, float *out) override { only_defined<<<1, 32>>>(in, out); }
};

__global__ void other_length(float *yes_in, float *yes_out) COPY(yes_in, yes_out)
__global__ void same_length(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void with_default(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void macro_arguments(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void after_return(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void in_product(float *no_in, float *no_out) COPY(no_in, no_out)
__global__ void by_address(float *no_in, float *no_out) COPY(no_in, no_out)
struct Solver {
  void first(float *in, float *out) { other_length<<<1, 32>>>(in, out); }
  void second(float *in, float *out) { same_length<<<1, 32>>>(in, out); }
  void third(float *in, float *out, int = 0) { with_default<<<1, 32>>>(in, out); }
  void fourth(float *in, float *out) { macro_arguments<<<1, 32>>>(in, out); }
  void seventh(float *in, float *out) { by_address<<<1, 32>>>(in, out); }
};
void fifth(float *in, float *out) { after_return<<<1, 32>>>(in, out); }
int sixth(float *in, float *out) { return in_product<<<1, 32>>>(in, out), 1; }

#define TWICE p, p
#ifdef WITH_NETWORK
struct Network : Model {
  void evaluate(float *in, float *out) override;
};
void Network::evaluate(float *in, float *out) { library.first(in, out, out); }
void elsewhere(Solver &solver, float *p, int k) {
  solver.second(p, p);
  solver.third(p, p);
  solver.fourth(TWICE);
  k * sixth(p, p);
  (solver.*&Solver::seventh)(p, p);
  return ::fifth(p, p);
}
#endif

int main() {
  float *a, *b;
  cudaMalloc(&a, 128), cudaMalloc(&b, 128);
  Model *model = new Pair;
  model->evaluate(a, b);
  Solver own;
  own.first(a, b), own.second(a, b), own.third(a, b), own.fourth(a, b), own.seventh(a, b);
  fifth(a, b), sixth(a, b);
}
