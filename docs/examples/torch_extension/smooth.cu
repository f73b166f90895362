// An exponential moving average down each column of a matrix.
#include <torch/extension.h>

// The output is a new tensor, which cuahead cannot see from here.
// cuahead: assume-no-alias
template <class T>
__global__ void smooth_columns(const T *in, T *out, int rows, int columns,
                               T decay) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns)
    return;
  T average = 0;
  for (int row = 0; row < rows; ++row) {
    average = decay * average + in[row * columns + column];
    out[row * columns + column] = average;
  }
}

torch::Tensor smooth(const torch::Tensor &input, double decay) {
  TORCH_CHECK(input.is_cuda() && input.is_contiguous() && input.dim() == 2);
  TORCH_CHECK(input.numel() > 0 && input.numel() <= INT_MAX);
  torch::Tensor output = torch::empty_like(input);
  int rows = input.size(0), columns = input.size(1);
  AT_DISPATCH_FLOATING_TYPES(input.scalar_type(), "smooth", [&] {
    smooth_columns<scalar_t><<<(columns + 63) / 64, 64>>>(
        input.data_ptr<scalar_t>(), output.data_ptr<scalar_t>(), rows, columns,
        decay);
  });
  return output;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("smooth", &smooth); }
