// Faults that projects have shipped, each before and after its fix. The code is our own.

// github.com/ggml-org/llama.cpp/pull/27955: one barrier on each side of a test of the warp.
__global__ void combineBefore(float* out) {
  if (threadIdx.y % 2 == 0) {
    out[threadIdx.y] += 1;
    __syncthreads(); // expect: divergent-barrier
  } else {
    __syncthreads(); // expect: divergent-barrier
  }
}
__global__ void combineAfter(float* out) {
  if (threadIdx.y % 2 == 0) out[threadIdx.y] += 1;
  __syncthreads();
}

// github.com/1bit-MONSTER/1bit-MONSTER/issues/620: a block's sum waits inside its first warp.
__device__ void finishBefore(float* out) {
  if (threadIdx.x < 32) {
    out[threadIdx.x] *= 2;
    __syncthreads(); // expect: divergent-barrier
  }
}
__device__ void finishAfter(float* out) {
  if (threadIdx.x < 32) out[threadIdx.x] *= 2;
  __syncthreads();
}
__global__ void finish(float* out) {
  finishBefore(out);
  finishAfter(out);
}

// github.com/1bit-MONSTER/1bit-MONSTER/issues/1262: a router's output skips the tile loop.
__global__ void expertsBefore(const int* routes, int slots, int depth) {
  for (int slot = threadIdx.x / 32; slot < 8; slot += 8) {
    if (routes[slot] < 0) continue;
    for (int k = 0; k < depth; k += 64) __syncthreads(); // expect: divergent-barrier
  }
}
__global__ void expertsAfter(const int* routes, float* out, int depth) {
  const bool isRouted = routes[threadIdx.x / 32] >= 0;
  for (int k = 0; k < depth; k += 64) {
    if (isRouted) out[threadIdx.x] += k;
    __syncthreads();
  }
}
