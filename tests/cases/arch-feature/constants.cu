// flags: -gencode=arch=compute_75,code=sm_75
#if __CUDA_ARCH__ >= 800
constexpr bool hasAsyncCopy = true;
#else
constexpr bool hasAsyncCopy = false;
#endif

template <class T> __global__ void chooses(T* values) {
  if constexpr (hasAsyncCopy) asm volatile("cp.async.wait_all;");
}
template __global__ void chooses(int*);

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
__device__ unsigned __reduce_or_sync(unsigned mask, unsigned value) { return value; }
#endif
__global__ void hasItsOwn(unsigned* values) { values[0] = __reduce_or_sync(0xffffffff, values[1]); }
