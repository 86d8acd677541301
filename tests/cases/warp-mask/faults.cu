constexpr unsigned full = 0xffffffff;

__device__ float warpSum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(full, value, step); // expect: warp-mask
  return value;
}
__global__ void underRangeGuard(float* values, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = warpSum(values[i]);
}

__global__ void halfWarp(int* values) {
  if (threadIdx.x < 16) values[0] = __ballot_sync(full, values[threadIdx.x]); // expect: warp-mask
  if (threadIdx.x % 32 == 0) __syncwarp();                                   // expect: warp-mask
}

__global__ void laneFromRegister(int* values) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  if (lane < 8) values[0] = __shfl_sync(full, values[1], 0); // expect: warp-mask
}

__global__ void unevenLoop(int* values, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] = __any_sync(full, values[i]); // expect: warp-mask
}

__global__ void omitsCaller(int* values) {
  values[threadIdx.x] = __shfl_sync(0xffff, values[threadIdx.x], 0);                // expect: warp-mask
  values[threadIdx.x] = __shfl_xor_sync(0xfffffff, values[threadIdx.x], 1);         // expect: warp-mask
  values[threadIdx.x] = __all_sync(1u << (threadIdx.x / 32), values[threadIdx.x]); // expect: warp-mask
}

template <int width> __device__ int first(int value) {
  return __shfl_sync(full, value, 0, width); // expect: warp-mask
}
__global__ void widths(int* values) {
  values[0] = first<24>(values[1]);
  values[1] = __shfl_up_sync(full, values[2], 1, 64); // expect: warp-mask
}
