__global__ void total(float *in, float *out, int n) {
	float sum = 0;
	for (int i = 0; i < n; i++) {
		// Scaled by what came before.
		sum += in[i * 64] / (sum + 1);
	}
	out[threadIdx.x] = sum;
}
