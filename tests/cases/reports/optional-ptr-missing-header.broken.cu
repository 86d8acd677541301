// Correct: 'keep' is a tensor's device pointer or null. PyTorch's headers are not on the path.
#include <ATen/ATen.h> // expect: incomplete-analysis
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime.h>
#include <cstdint>
__global__ void apply(const uint32_t* keep, float* out) {
  if (keep == nullptr || keep[threadIdx.x]) out[threadIdx.x] = 1;
}
cudaError_t run(const at::optional<at::Tensor> mask, at::Tensor out) {
  const c10::cuda::CUDAGuard guard(out.device());
  const uint32_t* keep = mask.has_value() ? reinterpret_cast<const uint32_t*>(mask.value().data_ptr<int32_t>()) : nullptr;
  auto stream = at::cuda::getCurrentCUDAStream();
  apply<<<1, 32, 0, stream>>>(keep, out.data_ptr<float>());
  return cudaGetLastError();
}
