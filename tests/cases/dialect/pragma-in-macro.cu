#ifdef __CUDA_ARCH__
#define UNROLL #pragma unroll
#else
#define UNROLL
#endif

__global__ void steps() {
  UNROLL
  for (int i = 0; i < 4; ++i)
    if (threadIdx.x < i) __syncthreads(); // expect: divergent-barrier
}
