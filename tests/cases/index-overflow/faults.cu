// settings: checks: index-overflow
#include <cstdint>

__global__ void globalIndex(float* values, size_t count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x; // expect: index-overflow
  if (i < count) values[i] = 0;
}

__global__ void rowOffset(float* values, int stride) {
  const int row = blockIdx.x;
  const int64_t offset = row * stride; // expect: index-overflow
  values[offset + threadIdx.x] = 0;
}

struct Layout {
  int batchStride;
};
__global__ void castTooLate(float* values, Layout layout) {
  values[static_cast<int64_t>(blockIdx.y * layout.batchStride)] = 0; // expect: index-overflow
}

cudaError_t allocate(float** matrix, int rows, int columns) {
  return cudaMalloc(matrix, rows * columns * sizeof(float)); // expect: index-overflow
}

static cudaError_t allocateCube(float** cube, int side) {
  const int cells = side * side * side; // expect: index-overflow
  return cudaMalloc(cube, cells * sizeof(float));
}
cudaError_t allocateLargeCube(float** cube) { return allocateCube(cube, 2048); }
