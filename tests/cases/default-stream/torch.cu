// flags: -isystem @DATA@/torch
// settings: checks: -unchecked-*,-missing-device-guard
#include <torch/extension.h>

template <class T> __global__ void step(T* values) {}

void direct(torch::Tensor values) { step<<<1, 16>>>(values.data_ptr<float>()); } // expect: default-stream

void dispatched(torch::Tensor values, int type) {
  AT_DISPATCH_FLOATING_TYPES(type, "step", [&] {
    step<<<1, 16>>>(values.data_ptr<scalar_t>()); // expect: default-stream
  });
}

static void launcher(float* values) { step<<<1, 16>>>(values); } // expect: default-stream
void throughLauncher(const torch::Tensor& values) { launcher(values.data_ptr<float>()); }

void current(torch::Tensor values) {
  step<<<1, 16, 0, c10::cuda::getCurrentCUDAStream()>>>(values.data_ptr<float>());
}

void noTensors(float* values) { step<<<1, 16>>>(values); }
