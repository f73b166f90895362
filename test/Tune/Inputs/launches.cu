// Launches kernels in the ways that the timer must see. Each kernel's name ends
// with the number of its launches.
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

__global__ void before_reset_2() {}
__global__ void after_reset_1() {}
__global__ void in_graph_12() {}
__global__ void in_children_3() {}
__global__ void many_50000() {}
__global__ void arguments_2(void (*)(int, int), int, float, unsigned, long) {}
__global__ void unawaited_1() {
  for (long long start = clock64(); clock64() - start < 500000000;)
    ;
}
extern "C" __global__ void unmangled_1() {}
static __global__ void internal_1() {}
namespace outer {
namespace {
template <class T, int N> __global__ void instances_2(const T *) {}
} // namespace
} // namespace outer

int main(int argc, char **argv) {
  if (argc == 2 || fork() == 0) {
    in_children_3<<<1, 1>>>();
    if (argc == 2)
      unawaited_1<<<1, 1>>>();
    return 0;
  }
  if (fork() == 0)
    execl(argv[0], argv[0], "child", nullptr);

  before_reset_2<<<1, 1>>>();
  before_reset_2<<<1, 1>>>();
  cudaDeviceReset();
  after_reset_1<<<1, 1>>>();

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 3; i++)
    in_graph_12<<<1, 1, 0, stream>>>();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int i = 0; i < 4; i++)
    cudaGraphLaunch(executable, stream);

  in_children_3<<<1, 1>>>();
  // This child inherits records that it must not report again.
  if (fork() == 0)
    exit(0);

  for (int i = 0; i < 50000; i++)
    many_50000<<<1, 1>>>();
  for (int i = 0; i < 2; i++)
    arguments_2<<<dim3(2, 3), 64, 128>>>(nullptr, -7, 1.0f, i, 1L << 33);
  unmangled_1<<<1, 1>>>();
  internal_1<<<1, 1>>>();
  outer::instances_2<float, 1><<<1, 1>>>(nullptr);
  outer::instances_2<int, 2><<<1, 1>>>(nullptr);
  while (wait(nullptr) > 0)
    ;
  return cudaDeviceReset();
}
