// Device code may use what is declared only while __CUDA_ARCH__ is defined, as PyTorch's __ldg for Half is.
struct Small { short bits; };

#ifdef __CUDA_ARCH__
__device__ inline Small load(const Small* from) { return {__ldg(&from->bits)}; }
#endif
__device__ inline float load(const float* from) { return __ldg(from); }

template <class T> __global__ void copy(const T* from, T* to) { *to = load(from); }

void start(const Small* from, Small* to) {
  copy<<<1, 1>>>(from, to); // expect: unchecked-launch
}
