#include "engine/models/torch.h"

#include <llvm/ADT/StringSwitch.h>

namespace cuda_tidy {

TorchRole torchRoleOf(llvm::StringRef function) {
  if (function == "cudaSetDevice" || function == "cudaGetDevice") return TorchRole::DeviceChoice;
  if (!function.starts_with("c10::") && !function.starts_with("at::") && !function.starts_with("torch::"))
    return TorchRole::None;
  const auto [scope, name] = function.rsplit("::");
  if (scope == "at::TensorBase" || scope == "at::Tensor" || scope == "torch::stable::Tensor")
    return name == "data" || name.ends_with("data_ptr") || name.contains("packed_accessor")
               ? TorchRole::TensorData
               : TorchRole::None;
  return llvm::StringSwitch<TorchRole>(name)
      .Cases({"CUDAGuard", "OptionalCUDAGuard", "DeviceGuard", "OptionalDeviceGuard"}, TorchRole::DeviceGuard)
      .Cases({"CUDAStreamGuard", "OptionalCUDAStreamGuard", "StreamGuard"}, TorchRole::DeviceGuard)
      .Cases({"set_device", "SetDevice", "MaybeSetDevice", "ExchangeDevice", "MaybeExchangeDevice",
              "set_index", "reset_device", "current_device"},
             TorchRole::DeviceChoice)
      .Default(TorchRole::None);
}

} // namespace cuda_tidy
