// Runs a kernel of grid_cases.py on grids and lengths that its factor need not
// divide, and on memory that lies in many ways.

#ifndef GRIDS_CUH
#define GRIDS_CUH

#include "rows.cuh"

/// A launch's arguments pass through it, so that one evaluated twice shows.
inline int evaluations;
template <class T> T counted(T value) {
  ++evaluations;
  return value;
}

template <class In, class Out>
using Launcher = void (*)(dim3, dim3, In *, In *, Out *, Out *, int);

enum Sharing { Apart, InPlace, OneOutput };

/// The arrays end with their allocations.
template <class In, class Out>
UNCHECKED void run_grid(Launcher<In, Out> launch, dim3 grid, dim3 block, int n,
                        int x_start, int y_start, Sharing sharing) {
  In *x = upload<In>(x_start + n, n), *w = upload<In>(x_start + n, n + 1);
  Out *y = upload<Out>(y_start + n, n + 2), *z = upload<Out>(y_start + n, n + 3);
  launch(grid, block, sharing == InPlace ? (In *)(y + y_start) : x + x_start,
         w + x_start, y + y_start, (sharing == OneOutput ? y : z) + y_start, n);
  report(y, y_start + n), report(z, y_start + n);
  check(cudaFree(x)), check(cudaFree(w));
}

/// `guarded`: the kernel compares its index with n.
template <class In, class Out>
void sweep_grid(int number, Launcher<In, Out> launch, dim3 grid, dim3 block,
                bool guarded) {
  const int threads = grid.x * grid.y * grid.z * block.x * block.y * block.z;
  for (int n : {threads, threads - 1, threads * 2 / 3, threads + 21}) {
    if (n < threads && !guarded)
      continue;
    std::printf("\n%d %d", number, n);
    std::fflush(stdout);
    run_grid(launch, grid, block, n, 0, 0, Apart);
    run_grid(launch, grid, block, n, 1, 0, Apart);
    run_grid(launch, grid, block, n, 0, 3, Apart);
    run_grid(launch, grid, block, n, 0, 0, OneOutput);
    if (std::is_same_v<In, Out>)
      run_grid(launch, grid, block, n, 0, 0, InPlace);
    std::printf(" %d", evaluations);
  }
}

#endif
