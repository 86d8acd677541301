// Faults that projects have shipped, each before and after its fix. The code is our own.
// flags: -isystem @DATA@/torch
// settings: checks: -unchecked-*
#include <torch/extension.h>

__global__ void work(float* values) {}
using c10::cuda::getCurrentCUDAStream;

// github.com/facebookresearch/sam2/pull/705: a bound function launches for each image.
void labelBefore(const torch::Tensor& images, int count) {
  for (int i = 0; i < count; ++i)
    work<<<1, 32, 0, getCurrentCUDAStream()>>>(images.data_ptr<float>() + i); // expect: missing-device-guard
}
void labelAfter(const torch::Tensor& images, int count) {
  const c10::cuda::CUDAGuard guard(images.device());
  for (int i = 0; i < count; ++i) work<<<1, 32, 0, getCurrentCUDAStream()>>>(images.data_ptr<float>() + i);
}
void bind(torch::Library& library) { library.def("before", labelBefore).def("after", labelAfter); }

// github.com/mit-han-lab/bevfusion/issues/105: the wrapper hands raw pointers to a launcher.
void launchBefore(float* values) { work<<<1, 32, 0, getCurrentCUDAStream()>>>(values); } // expect: missing-device-guard
void poolBefore(const at::Tensor values) { launchBefore(values.data_ptr<float>()); }
void launchAfter(float* values) { work<<<1, 32, 0, getCurrentCUDAStream()>>>(values); }
void poolAfter(const at::Tensor values) {
  const c10::cuda::CUDAGuard guard(values.device());
  launchAfter(values.data_ptr<float>());
}

// github.com/openvdb/fvdb-core/pull/589: the stream is right, and the device is still not selected.
template <class T> void dispatchBefore(torch::Tensor grid) {
  work<<<1, 32, 0, getCurrentCUDAStream()>>>(grid.data_ptr<T>()); // expect: missing-device-guard
}
template <class T> void dispatchAfter(torch::Tensor grid) {
  const c10::cuda::CUDAGuard guard(grid.device());
  work<<<1, 32, 0, getCurrentCUDAStream()>>>(grid.data_ptr<T>());
}
void buildBefore(torch::Tensor grid) { dispatchBefore<float>(grid); }
void buildAfter(torch::Tensor grid) { dispatchAfter<float>(grid); }
