#include "pool.cuh"
__global__ void scale(float* values, size_t count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= 2;
}
__global__ void part(int* values) {
  if (threadIdx.x < 16) __syncthreads();
}
void run(float* values, size_t count) {
  scale<<<(count + 255) / 256, 256>>>(values, count);
  part<<<1, 2048>>>(nullptr);
  const auto release = [&] { cudaFree(values); };
  release();
}
int main() {
  Buffer<int> buffer{};
  float host[4];
  void* device;
  pool::allocate(&device, sizeof host);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  cudaDeviceSynchronize();
  RELEASE(device);
  RELEASE(device);
}
