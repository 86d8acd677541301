#include "engine/models/statuses.h"

#include <llvm/ADT/STLExtras.h>

namespace cuda_tidy {
namespace {

constexpr std::array statusTypes = std::to_array<StatusType>({
    {"cudaError", "cudaError_t", "CUDA", "cudaSuccess", "cuda_runtime.h", "cudaGetErrorString"},
    {"cudaError_enum", "CUresult", "CU", "CUDA_SUCCESS", "cuda.h", ""},
    {"cublasStatus_t", "cublasStatus_t", "CUBLAS", "CUBLAS_STATUS_SUCCESS", "cublas_v2.h", ""},
    {"cufftResult_t", "cufftResult", "CUFFT", "CUFFT_SUCCESS", "cufft.h", ""},
    {"curandStatus", "curandStatus_t", "CURAND", "CURAND_STATUS_SUCCESS", "curand.h", ""},
    {"cusolverStatus_t", "cusolverStatus_t", "CUSOLVER", "CUSOLVER_STATUS_SUCCESS", "cusolver_common.h", ""},
    {"cusparseStatus_t", "cusparseStatus_t", "CUSPARSE", "CUSPARSE_STATUS_SUCCESS", "cusparse.h",
     "cusparseGetErrorString"},
    {"cudnnStatus_t", "cudnnStatus_t", "CUDNN", "CUDNN_STATUS_SUCCESS", "cudnn.h", "cudnnGetErrorString"},
    {"ncclResult_t", "ncclResult_t", "NCCL", "ncclSuccess", "nccl.h", "ncclGetErrorString"},
    {"nvrtcResult", "nvrtcResult", "NVRTC", "NVRTC_SUCCESS", "nvrtc.h", "nvrtcGetErrorString"},
    {"nvmlReturn_enum", "nvmlReturn_t", "NVML", "NVML_SUCCESS", "nvml.h", "nvmlErrorString"},
});

uint8_t kindWhere(llvm::function_ref<bool(const StatusType&)> matches) {
  const auto* found = llvm::find_if(statusTypes, matches);
  return found == statusTypes.end() ? 0 : found - statusTypes.begin() + 1;
}

} // namespace

uint8_t statusKind(llvm::StringRef typeName) {
  return kindWhere([&](const StatusType& type) { return type.tag == typeName || type.name == typeName; });
}

uint8_t statusKindOfSuccess(llvm::StringRef enumerator) {
  return kindWhere([&](const StatusType& type) { return type.success == enumerator; });
}

const StatusType& statusType(uint8_t kind) { return statusTypes.at(kind - 1); }

} // namespace cuda_tidy
