__global__ void vendored(float *out) { *out = 0; }
