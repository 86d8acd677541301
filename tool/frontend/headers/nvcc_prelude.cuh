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
#define __cluster_dims__(...)

#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
template <class... Arguments> void __nv_tex_surf_handler(Arguments...);

#include <cuda_runtime.h>
