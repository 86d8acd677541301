// Faults that projects have shipped, each before and after its fix. The code is our own.
// settings: checks: index-overflow
#include <cstdint>

// github.com/rusty1s/pytorch_spline_conv/issues/63: a 64-bit thread index from a 32-bit product.
__global__ void weighBefore(float* out, int64_t count) {
  const int64_t i = blockIdx.x * blockDim.x + threadIdx.x; // expect: index-overflow
  if (i < count) out[i] = 1;
}
__global__ void weighAfter(float* out, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = 1;
}

// github.com/ROCm/rocm-libraries/pull/11817: a row from the block index, whatever the index type.
template <class Index, unsigned blockSize> __global__ void rowsBefore(Index* ends, Index rows) {
  const Index row = (blockIdx.x * blockSize + threadIdx.x) / 8; // expect: index-overflow
  if (row < rows) ends[row] = 0;
}
template <class Index, unsigned blockSize> __global__ void rowsAfter(Index* ends, Index rows) {
  const Index row = (int64_t{blockIdx.x} * blockSize + threadIdx.x) / 8;
  if (row < rows) ends[row] = 0;
}
template __global__ void rowsBefore<int64_t, 256>(int64_t*, int64_t);
template __global__ void rowsAfter<int64_t, 256>(int64_t*, int64_t);

// github.com/karpathy/llm.c/pull/155: batch times tokens times vocabulary.
cudaError_t logitsBefore(float** logits) {
  int batch = 64, tokens = 1024, words = 50257;
  return cudaMalloc(logits, batch * tokens * words * sizeof(float)); // expect: index-overflow
}
cudaError_t logitsAfter(float** logits) {
  int batch = 64, tokens = 1024, words = 50257;
  return cudaMalloc(logits, size_t(batch) * tokens * words * sizeof(float));
}
