#include "engine/models/api.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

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

using enum Effect;
using Special = ApiFunction::Special;
constexpr int returned = ApiFunction::returned;

constexpr std::array functions = std::to_array<ApiFunction>({
#include "engine/models/api_table.inc"
});

/// Indexed by cudaMemcpyKind.
constexpr std::array<std::tuple<Claim, Claim, llvm::StringRef>, 4> kinds{{
    {Claim::Host, Claim::Host, "cudaMemcpyHostToHost"},
    {Claim::Host, Claim::Device, "cudaMemcpyHostToDevice"},
    {Claim::Device, Claim::Host, "cudaMemcpyDeviceToHost"},
    {Claim::Device, Claim::Device, "cudaMemcpyDeviceToDevice"},
}};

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

const ApiFunction* findApiFunction(llvm::StringRef name) {
  static const llvm::StringMap<const ApiFunction*> byName = [] {
    llvm::StringMap<const ApiFunction*> map;
    for (const ApiFunction& function : functions) map[function.name] = &function;
    return map;
  }();
  for (const char* prefix : {"std::", "__builtin_"}) name.consume_front(prefix);
  for (const char* suffix : {"_ptds", "_ptsz", "_v2", "_v3"}) name.consume_back(suffix);
  return byName.lookup(name);
}

bool isApiFunction(llvm::StringRef name) { return findApiFunction(name) != nullptr; }

bool failsRoutinely(llvm::StringRef name) {
  return isOptionalRequest(name) ||
         llvm::any_of(std::array{"EventQuery", "StreamQuery", "GetDeviceCount", "DeviceGetCount", "cuInit",
                                 "nvmlInit", "GetVersion"},
                      [&](llvm::StringRef part) { return name.contains(part); });
}

bool isOptionalRequest(llvm::StringRef name) {
  return llvm::any_of(std::array{"ablePeerAccess", "PointerGetAttribute", "SetDeviceFlags", "MemAdvise",
                                 "MemPrefetch", "HostRegister", "HostUnregister"},
                      [&](llvm::StringRef part) { return name.contains(part); });
}

bool releases(llvm::StringRef name) {
  const ApiFunction* api = findApiFunction(name);
  return api ? api->effect == Effect::Free : name.contains("Destroy");
}

bool isRuntimeName(llvm::StringRef name) {
  return name.consume_front("cuda") && !name.empty() && llvm::isUpper(name.front());
}

bool mayBeCudaName(llvm::StringRef name) {
  if (name.starts_with("cu") && !name.starts_with("cur") && !name.starts_with("cus")) return true;
  return name.contains("sync") || name.contains("Sync") ||
         llvm::any_of(
             std::array{"curand", "cusolver", "cusparse", "nccl", "nvml", "nvrtc", "threadIdx", "blockIdx"},
             [&](const char* prefix) { return name.starts_with(prefix); });
}

bool isGraphName(llvm::StringRef name) {
  return name.starts_with("cudaGraph") || name.starts_with("cuGraph");
}

bool instantiatesKernels(llvm::StringRef name) {
  if (name.starts_with("cub::Device")) return true;
  return name.consume_front("thrust::") &&
         (name.starts_with("device_vector::device_vector") ||
          llvm::is_contained({"sort", "sort_by_key", "reduce", "reduce_by_key", "transform",
                              "transform_reduce", "for_each", "inclusive_scan", "exclusive_scan", "sequence"},
                             name));
}

bool intrinsicDereferences(llvm::StringRef name) {
  const auto has = [&](llvm::StringRef part) { return name.contains(part); };
  if (name.starts_with("asm "))
    return llvm::any_of(std::array{"ld.", "st.", "cp.async", "atom.", "red."}, has);
  return has("atomic") || name.starts_with("__ld") || name.starts_with("__st") ||
         llvm::any_of(std::array{"memcpy", "memset", "_matrix_sync", "::Load", "::Store", "::ThreadLoad",
                                 "::ThreadStore"},
                      has);
}

std::pair<Claim, Claim> claimsOfKind(int64_t kind) {
  if (kind < 0 || kind >= std::ssize(kinds)) return {Claim::Any, Claim::Any};
  return {std::get<0>(kinds[kind]), std::get<1>(kinds[kind])};
}

llvm::StringRef kindName(Claim from, Claim to) {
  for (const auto& [source, destination, name] : kinds)
    if (source == from && destination == to) return name;
  return "cudaMemcpyDefault";
}

} // namespace cuda_tidy
