#include "histogram.h"

__global__ void countKernel(const unsigned char* bytes, int size, unsigned* bins) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) atomicAdd(&bins[bytes[i]], 1u);
}

void countBytes(const unsigned char* bytes, int size, unsigned* bins) {
  constexpr int threads = 256;
  countKernel<<<(size + threads - 1) / threads, threads>>>(bytes, size, bins);
  CUDA_CHECK(cudaDeviceSynchronize());
}
