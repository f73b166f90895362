// With -DLARGE, `ballast()` makes a program too large to run from `main`, so that
// the summaries alone must prove it.
#ifdef LARGE
static __global__ void idle() {}
template <int Depth> void ballast() {
  if constexpr (Depth == 0) {
    idle<<<1, 1>>>();
  } else {
    ballast<Depth - 1>();
    ballast<Depth - 1>();
  }
}
#else
template <int Depth> void ballast() {}
#endif
