constexpr unsigned full = 0xffffffff;

__global__ void wholeWarps(int* values, int rows) {
  if (threadIdx.x < 32) values[0] = __shfl_sync(full, values[1], 0, 16);
  if (threadIdx.x / warpSize < rows) __syncwarp();
  if (values[threadIdx.x >> 5] > 0) __syncwarp();
}

__global__ void warpPerRow(int* values, int rows) {
  if (blockIdx.x * blockDim.y + threadIdx.y < rows) __syncwarp();
}

__global__ void maskFromBallot(int* values, int n) {
  const unsigned mask = __ballot_sync(full, threadIdx.x < n);
  if (threadIdx.x < n) values[0] = __shfl_sync(mask, values[1], 0);
}

__global__ void matchingMasks(int* values) {
  if (threadIdx.x % 32 < 16) values[0] = __shfl_sync(0xffff, values[1], 0);
  values[1] = __shfl_xor_sync(0xffu << (threadIdx.x & 24), values[2], 1, 8);
}

__global__ void exited(int* values, int n) {
  if (threadIdx.x >= n) return;
  values[0] = __ballot_sync(full, values[threadIdx.x]);
}

__global__ void bothBranches(int* values) {
  if (threadIdx.x % 2)
    values[0] = __shfl_sync(full, values[1], 0);
  else
    values[1] = __shfl_sync(full, values[2], 0);
}

__global__ void smallBlock(int* values) { values[0] = __shfl_sync(0xffff, values[1], 0); }
cudaError_t launch(int* values) {
  smallBlock<<<1, 16>>>(values);
  return cudaGetLastError();
}
