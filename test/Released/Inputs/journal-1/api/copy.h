__global__ void copy(const float *__restrict__ in, float *__restrict__ out);
