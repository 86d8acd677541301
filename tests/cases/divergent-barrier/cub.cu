#include <cub/block/block_reduce.cuh>

using Reduce = cub::BlockReduce<int, 128>;

__global__ void guarded(const int* in, int* out, int n) {
  __shared__ Reduce::TempStorage storage;
  if (threadIdx.x < n) out[threadIdx.x] = Reduce(storage).Sum(in[threadIdx.x]); // expect: divergent-barrier
}

__global__ void padded(const int* in, int* out, int n) {
  __shared__ Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(threadIdx.x < n ? in[threadIdx.x] : 0);
  if (threadIdx.x == 0) *out = sum;
}
