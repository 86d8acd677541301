#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <not_installed.h> // expect: incomplete-analysis

__global__ void kernel(float*) {}

void usesIt(float* host) {
  float* device;
  LIBRARY_CHECK(cudaMalloc(&device, 4));
  const cudaError_t status = cudaMemset(device, 0, 4);
  library::Reporter reporter(status);
  library::redirect(&host);
  kernel<<<1, 1>>>(host);
  LIBRARY_CHECK_LAUNCH();
}

void doesNot(float* device) {
  float host[1];
  cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice); // expect: unchecked-call, memcpy-direction
}
