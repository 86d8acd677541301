#include "histogram.h"

static unsigned char* upload(const char* text, int size) {
  unsigned char* bytes = nullptr;
  CUDA_CHECK(cudaMalloc(&bytes, size));
  CUDA_CHECK(cudaMemcpy(bytes, text, size, cudaMemcpyHostToDevice));
  return bytes;
}

int main() {
  const char text[] = "abracadabra";
  const int size = sizeof text - 1;
  unsigned char* bytes = upload(text, size);

  unsigned counts[binCount];
  unsigned* bins = nullptr;
  cudaMalloc(&bins, sizeof counts);
  CUDA_CHECK(cudaMemset(bins, 0, sizeof counts));

  countBytes(bytes, size, bins);
  CUDA_CHECK(cudaMemcpy(counts, bins, sizeof counts, cudaMemcpyHostToDevice));
  std::printf("'a' occurs %u times\n", counts['a']);

  CUDA_CHECK(cudaFree(bins));
  CUDA_CHECK(cudaFree(bytes));
}
