#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define WAIT() __syncthreads()
#else
#define WAIT()
#endif

__global__ void throughMacro(int n) {
  if (threadIdx.x < n) WAIT(); // expect: divergent-barrier
}

__global__ void onlyOnDevice(int n) {
#ifdef __CUDA_ARCH__
  if (threadIdx.x < n) __syncthreads(); // expect: divergent-barrier
#endif
}

__global__ void onlyOnHost(int n) {
#ifndef __CUDA_ARCH__
  if (threadIdx.x < n) __syncthreads();
#endif
}
