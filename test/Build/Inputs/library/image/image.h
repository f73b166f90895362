float *allocate();
void blur(float *in, float *out);
void scale(float *in, float *out);
