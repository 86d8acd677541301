#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

__global__ void clear(float* p) { p[threadIdx.x] = 0; }

float run(int n) {
  thrust::device_vector<float> device(n);
  thrust::host_vector<float> host(n);
  float* raw = thrust::raw_pointer_cast(device.data());
  OK(cudaMemcpy(raw, host.data(), 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(raw, host.data(), 4, cudaMemcpyDeviceToHost)); // expect: memcpy-direction
  OK(cudaMemcpy(&host[0], device.data().get(), 4, cudaMemcpyHostToDevice)); // expect: memcpy-direction
  OK(cudaMemcpy(&host[0], thrust::raw_pointer_cast(&device[0]), 4, cudaMemcpyHostToDevice)); // expect: memcpy-direction
  clear<<<1, 1>>>(raw);
  clear<<<1, 1>>>(thrust::raw_pointer_cast(host.data())); // expect: host-pointer-to-kernel
  OK(cudaGetLastError());
  device[0] = 1;
  thrust::device_ptr<float> wrapped(raw);
  const float copied = device[1] + *wrapped + wrapped[1] + device.front() + *device.begin();
  return copied + raw[0]; // expect: device-pointer-on-host
}
