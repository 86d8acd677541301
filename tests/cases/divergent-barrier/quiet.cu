#include <cassert>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void returnsEarly(int* out, int n) {
  if (threadIdx.x >= n) return;
  __syncthreads();
  for (int i = 0; i < 4; ++i) {
    if (out[threadIdx.x] == i) return;
    __syncthreads();
  }
}

__device__ void body(int n) {
  if (threadIdx.x >= n) return;
  __syncthreads();
}
__global__ void bodyInHelper(int n) { body(n); }

__global__ void uniform(const int* lengths, int n) {
  if (blockIdx.x < n) __syncthreads();
  for (int i = 0; i < lengths[blockIdx.x]; ++i) __syncthreads();
  for (int base = 0; base < n; base += blockDim.x) {
    if (base + threadIdx.x < n && lengths[base] > 0) continue;
  }
  while (__syncthreads_or(lengths[threadIdx.x] > n++)) __syncthreads();
}

__global__ void alikeForAll(int* out) {
  if (threadIdx.x < blockDim.x) __syncthreads();
  if ((blockIdx.x * blockDim.x + threadIdx.x) / blockDim.x == 1) __syncthreads();
  for (int i = threadIdx.x; i < 4 * blockDim.x; i += blockDim.x) __syncthreads();
}

__global__ void reassigned(int n) {
  int limit = threadIdx.x;
  limit = n;
  if (limit > 3) __syncthreads();
}

__global__ void promised(int n) {
  assert(n % blockDim.x == 0);
  for (int i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();
}

__global__ void broadcast(const int* in) {
  if (__shfl_sync(0xffffffff, in[threadIdx.x], 0) != 0) __syncthreads();
}

__global__ void tileOnly() {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  if (threadIdx.x < 32) cg::sync(tile);
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 32;");
}

__global__ void fitsItsLaunch(int n) {
  if (threadIdx.x < n && threadIdx.y == 0) __syncthreads();
}
cudaError_t launch() {
  fitsItsLaunch<<<1, 64>>>(64);
  return cudaGetLastError();
}
