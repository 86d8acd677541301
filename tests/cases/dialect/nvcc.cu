#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// What nvcc compiles and Clang's own CUDA mode does not.
// flags: -rdc=true --extended-lambda -Xcompiler -fopenmp
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <omp.h>

#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12 || defined(__CUDA__) || !defined(_OPENMP)
#error not read as nvcc reads it
#endif

struct Built { __device__ Built() {} int value; };
struct Parameters { int values[4]; };
__global__ void child(float*) {}

__global__ void __launch_bounds__(64, 2) __cluster_dims__(2, 1, 1)
    parent(float* p, cudaTextureObject_t texture, const __grid_constant__ Parameters parameters) {
  __shared__ Built built;
  __shared__ alignas(16) float tile[4];
  const auto clear = [] { tile[threadIdx.x % 4] = 0; };
  clear();
  __stcs(p, __ldcs(p) + tex1Dfetch<float>(texture, parameters.values[0]));
  unsigned short lane;
  asm volatile("cvt.u16.u32 %0, %%laneid; // %1" : "=h"(lane) : "l"(p));
#pragma unroll 0
  for (int i = 0; i < 2; ++i) built.value = min(i, lane);
  child<<<1, 1>>>(p);
}

template <class T> struct Printable;
template <class T> int operator<<(int, Printable<T>);
template <class T> struct Printable { friend int operator<< <T>(int, Printable<T>); };

void spacedChevrons(int n) {
  child << <(n >> 1), 1 >> > (nullptr); // expect: unchecked-launch
}

void bracedShapes(unsigned n) {
  child<<<{n, 2}, {32, 33}>>>({}); // expect: unchecked-launch, launch-config
}

int host(float x) {
  int total = 0;
#pragma omp parallel for
  for (int i = 0; i < 4; ++i) {
    cudaSetDevice(omp_get_thread_num()); // expect: unchecked-call
  }
  return isfinite(x) ? max(total, 1) : min(1u, 2u);
}
