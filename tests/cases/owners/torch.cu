// flags: -isystem @DATA@/torch
#include <torch/types.h>

using torch::Tensor;

// settings: checks: -default-stream,-missing-device-guard
__global__ void clear(float* values) { values[threadIdx.x] = 0; }

#define READ(tensor) sum += (tensor).data_ptr<float>()[0]
#define LAUNCH(tensor) clear<<<1, 4>>>((tensor).data_ptr<float>())

float onTheDevice(Tensor any, bool flag) {
  float sum = 0;
  READ(any.cuda());                                                          // expect: device-pointer-on-host
  READ(any.to(torch::kCUDA).contiguous().to(torch::kFloat));                 // expect: device-pointer-on-host
  READ(torch::zeros(4, torch::kCUDA));                                       // expect: device-pointer-on-host
  READ(torch::zeros(4, torch::device(torch::kCUDA).dtype(torch::kFloat)));   // expect: device-pointer-on-host
  READ(torch::zeros(4, torch::dtype(torch::kFloat).device(torch::kCUDA, 0))); // expect: device-pointer-on-host
  READ(torch::zeros(4, torch::TensorOptions().device("cuda:0")));            // expect: device-pointer-on-host
  Tensor copy = any.cuda();
  READ(torch::empty_like(copy)); // expect: device-pointer-on-host
  READ(torch::empty_like(copy, torch::kCPU));
  READ(copy.cpu());
  READ(at::unknown_op(copy));
  READ(any);
  if (flag) copy = copy.cpu();
  READ(copy);
  return sum;
}

cudaError_t onTheHost(const Tensor& any) {
  LAUNCH(any.cpu());                       // expect: host-pointer-to-kernel
  LAUNCH(any.to(torch::kCPU));             // expect: host-pointer-to-kernel
  LAUNCH(torch::zeros(4));                 // expect: host-pointer-to-kernel
  LAUNCH(torch::zeros(4, torch::kFloat));  // expect: host-pointer-to-kernel
  LAUNCH(torch::zeros(4).cuda());
  LAUNCH(torch::zeros(4).to(any.device()));
  LAUNCH(torch::zeros(4, any.options()));
  LAUNCH(torch::empty_like(any));
  LAUNCH(torch::zeros(4, at::unknown_op(any).options()));
  // A kernel can use pinned memory.
  LAUNCH(torch::zeros(4).pin_memory());
  LAUNCH(torch::zeros(4, torch::TensorOptions().pinned_memory(true)));
  LAUNCH(any.to(torch::kCPU, /*non_blocking=*/true));
  return cudaGetLastError();
}

void require(const Tensor& tensor) { TORCH_CHECK(tensor.device().is_cuda()); }

float tested(Tensor a, const Tensor& b, Tensor c, Tensor either) {
  TORCH_CHECK(a.is_cuda() && a.numel() > 0);
  require(b);
  TORCH_CHECK(c.device().type() == torch::kCUDA);
  float sum = 0;
  READ(a);                            // expect: device-pointer-on-host
  READ(b);                            // expect: device-pointer-on-host
  READ(torch::zeros(4, c.options())); // expect: device-pointer-on-host
  if (either.is_cuda())
    READ(either); // expect: device-pointer-on-host
  else
    READ(either);
  READ(either);
  a = a.cpu();
  READ(a);
  return sum;
}

cudaError_t mayBePinned(Tensor host, Tensor device) {
  TORCH_CHECK(host.is_cpu());
  TORCH_CHECK(device.is_cuda());
  if (cudaError_t status = cudaMemcpy(device.data_ptr(), host.data_ptr(), 4, cudaMemcpyHostToDevice)) return status;
  LAUNCH(host);
  if (cudaError_t status = cudaGetLastError()) return status;
  return cudaMemcpy(device.data_ptr(), host.data_ptr(), 4, cudaMemcpyDeviceToDevice); // expect: memcpy-direction
}
