#pragma once
__global__ void scale(float *in, float *out);
__global__ void generated(float *in, float *out);
void bystander();
void report(const char *file, int line);
