float *take(int count);

__global__ void pooled(float *in, float *out, int n) {
  for (int i = threadIdx.x; i < n; i += STRIDE)
    out[i] = in[i];
}

__global__ void cached(float *in, float *out, int n) {
  for (int i = threadIdx.x; i < n; i += STRIDE)
    out[i] = in[i];
}

__global__ void promised(float *in, float *out) { *out = *in; }

int main(int n, char **buffers) {
  pooled<<<1, STRIDE>>>(take(n), take(n), n);
  cached<<<1, STRIDE>>>(take(n), take(n), n);
  promised<<<1, 1>>>((float *)buffers[0], (float *)buffers[1]);
}
