// Faults that projects have shipped, each before and after its fix. The code is our own.

// github.com/sgl-project/sglang/pull/9620: both halves of a warp use the lower half's mask.
__global__ void groupMaxBefore(float* values) {
  values[threadIdx.x] = __shfl_xor_sync(0xffff, values[threadIdx.x], 8); // expect: warp-mask
}
__global__ void groupMaxAfter(float* values) {
  const unsigned half = threadIdx.x % 32 >= 16 ? 0xffff0000 : 0x0000ffff;
  values[threadIdx.x] = __shfl_xor_sync(half, values[threadIdx.x], 8);
}

// github.com/uzh-rpg/vilib/pull/5: threads outside the image skip a shuffle of the whole warp.
__global__ void suppressBefore(float* scores, int width) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < width) scores[x] = __shfl_down_sync(0xffffffff, scores[x], 1); // expect: warp-mask
  __syncthreads();
}
__global__ void suppressAfter(float* scores, int width) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const float next = __shfl_down_sync(0xffffffff, x < width ? scores[x] : 0, 1);
  if (x < width) scores[x] = next;
  __syncthreads();
}

// github.com/PaddlePaddle/Paddle/issues/10332: the mask does not hold the lanes that take part.
__global__ void sumBefore(float* values) {
  values[threadIdx.x] += __shfl_down_sync(0, values[threadIdx.x], 16); // expect: warp-mask
}
__global__ void sumAfter(float* values) {
  values[threadIdx.x] += __shfl_down_sync(__ballot_sync(0xffffffff, true), values[threadIdx.x], 16);
}
