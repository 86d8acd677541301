#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void rangeGuard(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    __syncthreads(); // expect: divergent-barrier
    out[i] = 1;
  }
}

__global__ void gridStride(int* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    out[i] = 1;
    __syncthreads(); // expect: divergent-barrier
  }
}

__global__ void unevenLastRound(int* out) {
  for (int i = threadIdx.x; i < 1000; i += blockDim.x) __syncthreads(); // expect: divergent-barrier
}

__global__ void insideTheStep(int* out) {
  for (int step = blockDim.x / 2; step > 0; step /= 2)
    if (threadIdx.x < step) __syncthreads(); // expect: divergent-barrier
}

__global__ void onData(const float* in) {
  if (in[threadIdx.x] > 0.5f) __syncthreads(); // expect: divergent-barrier
}

__global__ void leavesLoop(const int* in, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    if (in[round * 64 + threadIdx.x] == 0) break;
    __syncthreads(); // expect: divergent-barrier
  }
}

__global__ void skipsIteration(int rounds, int rows, int columns) {
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.y >= rows || threadIdx.x >= columns) continue;
    __syncthreads(); // expect: divergent-barrier
  }
}

__global__ void throughFlag(int mode) {
  bool leads = false;
  if (threadIdx.x == 0) leads = true;
  if (mode == 3 && leads) __syncthreads(); // expect: divergent-barrier
}

template <class T> __device__ T publish(T value) {
  __syncthreads(); // expect: divergent-barrier
  return value;
}
struct Position {
  int row;
  __device__ Position() : row(threadIdx.x / 8) {}
  __device__ bool isInside(int rows) const { return row < rows; }
};
struct Sizes {
  int rows, columns;
};
__global__ void inCallee(float* out, Sizes sizes) {
  const Position position;
  if (position.isInside(sizes.rows)) out[0] = publish(1.0f);
}

__global__ void inLambda(int n) {
  const int lane = threadIdx.x;
  const auto wait = [&] {
    if (lane < n) __syncthreads(); // expect: divergent-barrier
  };
  wait();
}

__device__ void returnsFromHelper(int n) {
  if (threadIdx.x >= n) return;
  __syncthreads(); // expect: divergent-barrier
}
__global__ void goesOnAfterHelper(int n) {
  returnsFromHelper(n);
  __syncthreads();
}

__global__ void groups(int n) {
  const cg::thread_block block = cg::this_thread_block();
  if (block.thread_rank() < n) block.sync();       // expect: divergent-barrier
  if (block.thread_index().x % 2) cg::sync(block); // expect: divergent-barrier
}

__device__ void meet(cg::thread_group group) { group.sync(); } // expect: divergent-barrier
__global__ void anyGroup(int n) {
  const int2 position = make_int2(threadIdx.x, blockIdx.x);
  if (position.x < n) meet(cg::this_thread_block());
}

__global__ void ticket(int* counter) {
  if (atomicAdd(counter, 1) == 0) asm volatile("bar.sync 0;"); // expect: divergent-barrier
}
