// What nvcc provides before the first line of a .cu file.
//
// nvcc has no overloading on __host__ and __device__, and its headers rely on that. So these become plain
// marks here, and the toolkit's own declarations are used where Clang would use its replacements.
#pragma clang system_header

#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__

#undef __location__
#define __location__(mark) __attribute__((annotate(#mark)))
#undef __global__
#define __global__ __attribute__((global))
#undef __shared__
#define __shared__ __attribute__((cuda_tidy_shared))
#undef __device_builtin__
#define __device_builtin__
#undef __cudart_builtin__
#define __cudart_builtin__
#undef __grid_constant__
#define __grid_constant__
#undef __cluster_dims__
#define __cluster_dims__(...) __attribute__((annotate("cluster_dims" __VA_OPT__(, ) __VA_ARGS__)))
#undef __block_size__
#define CUDA_TIDY_LIST(...) __VA_ARGS__
#define __block_size__(threads, ...) __attribute__((annotate("block_size", CUDA_TIDY_LIST threads __VA_OPT__(, CUDA_TIDY_LIST) __VA_ARGS__)))

#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
template <class... Arguments> void __nv_tex_surf_handler(Arguments...);

#ifdef __CUDACC_DEVICE_ATOMIC_BUILTINS__
// After the address come the operands, the memory order and the scope.
#define CUDA_TIDY_ATOMIC(result, name) \
  template <class T, class... Rest> result __nv_atomic_##name(const volatile T*, Rest...);
#define CUDA_TIDY_UPDATE(name) CUDA_TIDY_ATOMIC(void, name) CUDA_TIDY_ATOMIC(T, fetch_##name)
CUDA_TIDY_ATOMIC(void, load) CUDA_TIDY_ATOMIC(T, load_n) CUDA_TIDY_ATOMIC(void, store) CUDA_TIDY_ATOMIC(void, store_n)
CUDA_TIDY_ATOMIC(void, exchange) CUDA_TIDY_ATOMIC(T, exchange_n)
CUDA_TIDY_ATOMIC(bool, compare_exchange) CUDA_TIDY_ATOMIC(bool, compare_exchange_n)
CUDA_TIDY_UPDATE(add) CUDA_TIDY_UPDATE(sub) CUDA_TIDY_UPDATE(min) CUDA_TIDY_UPDATE(max)
CUDA_TIDY_ATOMIC(void, and) CUDA_TIDY_ATOMIC(void, or) CUDA_TIDY_ATOMIC(void, xor)
CUDA_TIDY_ATOMIC(T, fetch_and) CUDA_TIDY_ATOMIC(T, fetch_or) CUDA_TIDY_ATOMIC(T, fetch_xor)
#undef CUDA_TIDY_UPDATE
#undef CUDA_TIDY_ATOMIC
void __nv_atomic_thread_fence(int order, int scope = 4);
#endif

#include <cuda_runtime.h>
