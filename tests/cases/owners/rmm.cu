// flags: -isystem @DATA@/rmm
#include <rmm/containers.hpp>

cudaError_t copies(rmm::cuda_stream_view stream) {
  float out[16] = {};
  rmm::device_uvector<float> values(8, stream);
  if (cudaError_t status = cudaMemcpy(out, values.data(), 32, cudaMemcpyDeviceToHost)) return status;
  if (cudaError_t status = cudaMemcpy(out, values.data(), 64, cudaMemcpyDeviceToHost)) // expect: copy-size
    return status;
  values.resize(16, stream);
  if (cudaError_t status = cudaMemcpy(out, values.data(), 64, cudaMemcpyDeviceToHost)) return status;
  rmm::device_buffer bytes(64, stream);
  return cudaMemcpy(out, bytes.data(), 64, cudaMemcpyHostToHost); // expect: memcpy-direction
}

float reads(rmm::device_uvector<float>& values, rmm::device_scalar<float>& total) {
  float sum = values.element(0, {});
  sum += *values.begin();     // expect: device-pointer-on-host
  return sum + *total.data(); // expect: device-pointer-on-host
}
