#pragma once

// What PyTorch's C++ functions mean for streams and devices.

#include <llvm/ADT/StringRef.h>

namespace cuda_tidy {

enum class TorchRole : uint8_t {
  None,
  /// Hands out a tensor's memory.
  TensorData,
  /// Constructs an object that selects a device for as long as it lives.
  DeviceGuard,
  /// Selects a device, or asks which one is selected. The CUDA runtime's own functions count too.
  DeviceChoice,
};

TorchRole torchRoleOf(llvm::StringRef function);

inline constexpr llvm::StringRef torchCurrentStream = "c10::cuda::getCurrentCUDAStream()";
inline constexpr llvm::StringRef torchStreamHeader = "c10/cuda/CUDAStream.h";

} // namespace cuda_tidy
