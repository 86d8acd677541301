// Correct: the only caller checks the launch. PyTorch's headers are not on the path.
#include <ATen/ATen.h> // expect: incomplete-analysis
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime.h>
template <typename T> __global__ void zero(T* v) { v[threadIdx.x] = 0; }
template <typename T> struct Zero {
  static void run(T* v) { cudaStream_t s = at::cuda::getCurrentCUDAStream(); zero<T><<<1, 32, 0, s>>>(v); }
};
void op(at::Tensor v) {
  const c10::cuda::CUDAGuard guard(v.device());
  AT_DISPATCH_FLOATING_TYPES(v.scalar_type(), "zero", ([&] { Zero<scalar_t>::run(v.data_ptr<scalar_t>()); }));
  AT_CUDA_CHECK(cudaGetLastError());
}
