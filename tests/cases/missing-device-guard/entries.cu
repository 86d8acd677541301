// flags: -isystem @DATA@/torch
// settings: checks: -unchecked-*,-default-stream
#include <torch/extension.h>

template <class T> __global__ void step(T* values) {}

void exported(torch::Tensor values) {
  step<<<1, 16>>>(values.data_ptr<float>()); // expect: missing-device-guard
  step<<<1, 16>>>(values.data_ptr<float>());
}

static void bound(torch::Tensor values, int type) {
  AT_DISPATCH_FLOATING_TYPES(type, "step", [&] {
    step<<<1, 16>>>(values.data_ptr<scalar_t>()); // expect: missing-device-guard
  });
}
void bind(torch::Library& library) { library.def("step", &bound); }

static void launcher(float* values) { step<<<1, 16>>>(values); } // expect: missing-device-guard
void throughLauncher(torch::Tensor values) { launcher(values.data_ptr<float>()); }

void unnamedGuard(torch::Tensor values) {
  c10::cuda::CUDAGuard{values.device()};
  step<<<1, 16>>>(values.data_ptr<float>()); // expect: missing-device-guard
}

void guarded(torch::Tensor values, int type) {
  const c10::cuda::CUDAGuard guard(values.device());
  AT_DISPATCH_FLOATING_TYPES(type, "step", [&] { step<<<1, 16>>>(values.data_ptr<scalar_t>()); });
}

void inner(torch::Tensor values) { step<<<1, 16>>>(values.data_ptr<float>()); }
void guardedByCaller(torch::Tensor values) {
  const c10::cuda::CUDAGuard guard(values.device());
  inner(values);
}

static void select(int device) { cudaSetDevice(device); }
void selectsInHelper(torch::Tensor values, int device) {
  select(device);
  step<<<1, 16>>>(values.data_ptr<float>());
}

void noTensors(float* values) { step<<<1, 16>>>(values); }
