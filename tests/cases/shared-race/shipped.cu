// Faults that projects have shipped, each before and after its fix. The code is our own.

// github.com/ORNL/HeCBench/issues/254: one thread stores a total that all then read.
template <bool isFixed> __global__ void offsets(unsigned* out, unsigned* counter) {
  __shared__ unsigned sums[32];
  if (threadIdx.x == 127) sums[31] = atomicAdd(counter, 1);
  if constexpr (isFixed) {
    __syncthreads();
    out[threadIdx.x] = sums[31];
  } else {
    out[threadIdx.x] = sums[31]; // expect: shared-race
  }
}
cudaError_t launch(unsigned* out) {
  offsets<false><<<1, 128>>>(out, out);
  offsets<true><<<1, 128>>>(out, out);
  return cudaGetLastError();
}

// github.com/ORNL/HeCBench/issues/253: a loop over tiles of records has no closing barrier.
constexpr int tileSize = 256, fields = 7;
__global__ void renderBefore(const float* records, float* out, int count) {
  __shared__ float tile[tileSize * fields];
  for (int first = 0; first < count; first += tileSize) {
    for (int f = 0; f < fields; ++f) tile[threadIdx.x * fields + f] = records[first + f]; // expect: shared-race
    __syncthreads();
    for (int i = 0; i < tileSize; ++i) out[threadIdx.x] += tile[i * fields];
  }
}
__global__ void renderAfter(const float* records, float* out, int count) {
  __shared__ float tile[tileSize * fields];
  for (int first = 0; first < count; first += tileSize) {
    for (int f = 0; f < fields; ++f) tile[threadIdx.x * fields + f] = records[first + f];
    __syncthreads();
    for (int i = 0; i < tileSize; ++i) out[threadIdx.x] += tile[i * fields];
    __syncthreads();
  }
}

// github.com/alicevision/popsift/pull/82: a histogram is added to while it is still being cleared.
__global__ void anglesBefore(const float* angles) {
  __shared__ float bins[64];
  for (int i = threadIdx.x; i < 64; i += blockDim.x) bins[i] = 0;
  atomicAdd(&bins[int(roundf(angles[threadIdx.x]))], 1.0f); // expect: shared-race
}
__global__ void anglesAfter(const float* angles) {
  __shared__ float bins[64];
  for (int i = threadIdx.x; i < 64; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  atomicAdd(&bins[int(roundf(angles[threadIdx.x]))], 1.0f);
}
