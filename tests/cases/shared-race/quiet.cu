#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void ownElements(int* values) {
  __shared__ int tile[256];
  tile[threadIdx.x] = values[threadIdx.x];
  tile[threadIdx.x + 128] = 1;
  values[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + 128];
}

__global__ void reduction(int* values) {
  extern __shared__ int parts[];
  parts[threadIdx.x] = values[threadIdx.x];
  for (int step = blockDim.x / 2; step > 0; step >>= 1) {
    __syncthreads();
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step];
  }
  if (threadIdx.x == 0) values[0] = parts[0];
}

__global__ void doubleBuffer(const int* in, int* out, int rounds) {
  __shared__ int tiles[2][64];
  int current = 0;
  for (int round = 0; round < rounds; ++round, current ^= 1) {
    tiles[current][threadIdx.x] = in[round];
    __syncthreads();
    out[threadIdx.x] += tiles[current][63 - threadIdx.x];
  }
}

__global__ void swappedBuffers(int* values, int rounds) {
  __shared__ int one[64], other[64];
  int *from = one, *to = other;
  from[threadIdx.x] = values[threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    to[threadIdx.x] = from[(threadIdx.x + 1) % 64];
    int* spare = from;
    from = to;
    to = spare;
  }
}

struct Ring {
  int stage = 0;
  __device__ void advance() { stage = 1 - stage; }
};
__global__ void stageInObject(int* values, int rounds) {
  __shared__ int tiles[2][64];
  Ring ring;
  for (int round = 0; round < rounds; ++round) {
    tiles[ring.stage][threadIdx.x] = round;
    __syncthreads();
    values[threadIdx.x] += tiles[ring.stage][0];
    ring.advance();
  }
}

__global__ void partitioned(int* values, int n) {
  extern __shared__ int memory[];
  int* second = memory + n;
  second[threadIdx.x] = 0;
  __syncthreads();
  memory[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = second[threadIdx.x];
}

__global__ void withinWarp(int* values) {
  __shared__ int tile[64];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncwarp();
  values[threadIdx.x] = tile[threadIdx.x ^ 1];
}
cudaError_t launch(int* values) {
  withinWarp<<<1, 64>>>(values);
  return cudaGetLastError();
}

__device__ void wait(const cg::thread_group& group) { group.sync(); }
__global__ void barrierInHelper(int* values) {
  __shared__ int tile[64];
  tile[threadIdx.x] = values[threadIdx.x];
  wait(cg::this_thread_block());
  values[threadIdx.x] = tile[0];
}

__global__ void exclusiveModes(int* values, int mode) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  if (mode == 0) tile[threadIdx.x] = 1;
  if (mode == 1) values[threadIdx.x] = tile[0];
}

__global__ void onlyAtomics(int* values) {
  __shared__ int count;
  if (threadIdx.x == 0) atomicExch(&count, 0);
  __syncthreads();
  values[atomicAdd(&count, 1)] = atomicAdd(&count, 1);
}

__global__ void peeksAndPolls(const int* values) {
  __shared__ int most, rounds;
  if (threadIdx.x == 0) most = rounds = 0;
  __syncthreads();
  if (values[threadIdx.x] > most) atomicMax(&most, values[threadIdx.x]);
  while (rounds < 100) atomicAdd(&rounds, 1);
}

__global__ void copiesForEachWarp() {
  __shared__ int table[64];
  table[threadIdx.x] = 1;
  __syncthreads();
  table[threadIdx.x] = table[threadIdx.x % 32];
}

__global__ void previousRound(int* values, int rounds) {
  __shared__ int last[64];
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) values[round] = last[threadIdx.x];
    last[threadIdx.x] = round;
  }
}

__device__ void fillElsewhere(int* tile);
__global__ void filledByOtherCode(int* values) {
  __shared__ int tile[64];
  fillElsewhere(tile);
  values[threadIdx.x] = tile[0];
}
