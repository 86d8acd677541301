// flags: -gencode=arch=compute_100f,code=sm_100

__global__ void family() {
#if __CUDA_ARCH_FAMILY_SPECIFIC__ == 1000
  if (threadIdx.x < 16) __syncthreads(); // expect: divergent-barrier
#endif
#if defined(__CUDA_ARCH_SPECIFIC__) || defined(__CUDA_ARCH_FEAT_SM100_ALL)
  if (threadIdx.x < 8) __syncthreads();
#endif
  __syncthreads();
}

__global__ void atomics(int* flag, float* sum) {
  int expected = __nv_atomic_fetch_add(flag, 1, __NV_ATOMIC_RELAXED);
  __nv_atomic_add(sum, 1.0f, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST);
  if (__nv_atomic_compare_exchange_n(flag, &expected, 2, false, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELAXED))
    __nv_atomic_store_n(flag, 0, __NV_ATOMIC_RELEASE);
}
