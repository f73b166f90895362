inline float *beside(float *) { return fresh(); }
