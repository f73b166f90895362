#include "image.h"
#include "target.h"
void exercise() {
  float *a = allocate(), *b = allocate();
  blur(a, TARGET);
  scale(a, a);
}
