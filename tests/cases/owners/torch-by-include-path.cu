// PyTorch's own build does not mark its headers as a library's.
// flags: -I @DATA@/torch
#include <torch/types.h>

float first(const torch::Tensor& values) {
  TORCH_CHECK(values.device().is_cuda() && values.numel() > 0);
  return *values.data_ptr<float>(); // expect: device-pointer-on-host
}
