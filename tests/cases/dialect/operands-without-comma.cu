__global__ void publish(unsigned* flag, unsigned value) {
#if __CUDA_ARCH__ >= 700
  asm volatile("st.release.sys.global.u32 [%1], %0;" ::"r"(value) "l"(flag) : "memory");
#endif
  if (threadIdx.x < value) __syncthreads(); // expect: divergent-barrier
}
