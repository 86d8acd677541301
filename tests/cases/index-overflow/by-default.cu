// settings: checks: -unchecked-*
#include <cstdint>

__global__ void scale(float* values, size_t count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x; // expect: index-overflow "with count = "
  if (i < count) values[i] *= 2;
}
void scaleAll(float* values, size_t count) { scale<<<(count + 255) / 256, 256>>>(values, count); }

__global__ void scaleFew(float* values, size_t count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= 2;
}
void scaleSome(float* values, int count) { scaleFew<<<(count + 255) / 256, 256>>>(values, count); }

__global__ void copyRow(const float* in, float* out, int columns) {
  const int row = blockIdx.x;
  out[row * columns] = in[int64_t{row} * columns]; // expect: index-overflow
}

__global__ void remainder(float* out, int place, int columns) {
  const int row = place / columns;
  out[int64_t{row} * columns + (place - row * columns)] = 0;
}

__global__ void heads(float* out, int head, int width) { out[head * width] = 0; }
