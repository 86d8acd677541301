// settings: checks: index-overflow
#include <cstdint>

__global__ void everyday(float* values, int count, int columns) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = values[blockIdx.y * columns + i] + values[size_t(i)];
}

__global__ void castFirst(float* values, int stride) {
  values[size_t(blockIdx.x) * blockDim.x + threadIdx.x] = values[int64_t{stride} * blockIdx.y];
}

__global__ void narrowBound(float* values, int count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 0;
}

__global__ void withinBlock(float* values) {
  const size_t rank = threadIdx.y * blockDim.x + threadIdx.x;
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  values[rank] = values[row];
}

__global__ void noIndex(uint64_t* seeds, int salt) { seeds[0] = blockIdx.x * salt; }

__global__ void smallGrid(float* values, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) values[i] = 0;
}
cudaError_t launch(float* values, size_t count) {
  smallGrid<<<1024, 256>>>(values, count);
  return cudaGetLastError();
}

static cudaError_t allocate(float** matrix, int rows, int columns) {
  return cudaMalloc(matrix, rows * columns * sizeof(float));
}
cudaError_t allocateSmall(float** matrix) { return allocate(matrix, 1024, 768); }
cudaError_t allocatePoints(float** points, int count) { return cudaMalloc(points, 3 * count * sizeof(float)); }
