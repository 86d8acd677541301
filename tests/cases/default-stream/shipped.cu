// Faults that projects have shipped, each before and after its fix. The code is our own.
// flags: -isystem @DATA@/torch
// settings: checks: -unchecked-*,-missing-device-guard
#include <torch/extension.h>

template <int logSize> __global__ void work(float* values) {}

// github.com/pytorch/pytorch/pull/22470: a dispatcher below the operator launches without the stream.
static void dispatchBefore(float* values, int logSize) {
  switch (logSize) {
  case 0: work<0><<<1, 32>>>(values); break; // expect: default-stream
  }
}
static void dispatchAfter(float* values, int logSize) {
  switch (logSize) {
  case 0: work<0><<<1, 32, 0, c10::cuda::getCurrentCUDAStream()>>>(values); break;
  }
}
void softmax(torch::Tensor values, int logSize) {
  dispatchBefore(values.data_ptr<float>(), logSize);
  dispatchAfter(values.data_ptr<float>(), logSize);
}

// github.com/openvdb/fvdb-core/pull/587: the stream is fetched and then left out.
void denseBefore(const torch::Tensor& grid) {
  const cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  work<1><<<1, 32>>>(grid.data_ptr<float>()); // expect: default-stream
}
void denseAfter(const torch::Tensor& grid) {
  const cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  work<1><<<1, 32, 0, stream>>>(grid.data_ptr<float>());
}

// github.com/thu-ml/SageAttention/pull/380: launches in a dispatch macro's argument.
#define FOR_SIZE(size, name, ...) \
  if (size == 64) { constexpr int name = 6; __VA_ARGS__ } else { constexpr int name = 7; __VA_ARGS__ }
void quantizeBefore(torch::Tensor values, int size) {
  FOR_SIZE(size, logSize, { work<logSize><<<1, 32>>>(values.data_ptr<float>()); }) // expect: default-stream
}
void quantizeAfter(torch::Tensor values, int size) {
  FOR_SIZE(size, logSize, { work<logSize><<<1, 32, 0, c10::cuda::getCurrentCUDAStream()>>>(values.data_ptr<float>()); })
}
