#ifdef __CUDA_ARCH__
typedef float Real;
#else
typedef double Real;
#endif
__global__ void byAlias(Real value) {} // expect: arch-feature

__global__ void extraParameter(int count // expect: arch-feature
#if __CUDA_ARCH__ >= 800
                               , int stages
#endif
) {}

struct Settings {
#if __CUDA_ARCH__ >= 800
  int stages;
#endif
  int count;
};
__global__ void byValue(Settings settings) {} // expect: arch-feature
__constant__ Settings table[2];               // expect: arch-feature

struct SameData {
  int count;
#ifdef __CUDA_ARCH__
  __device__ int half() const { return count / 2; }
#endif
};
__global__ void onlyMethodsDiffer(SameData data) {}

__global__ void
#if __CUDA_ARCH__ >= 800
    __launch_bounds__(512)
#endif
        onlyBoundsDiffer(int count) {}
