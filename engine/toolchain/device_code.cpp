#include "engine/toolchain/device_code.h"

#include "engine/support/text.h"

namespace cuda_tidy {

bool Toolchain::targets(Architecture architecture) const {
  const bool mayBeNew = toolkit.openEnded && architecture > toolkit.architectures.front() &&
                        toolkitsKnowing(architecture).empty();
  return (toolkit.knows(architecture) || mayBeNew) &&
         (compiler != Compiler::Clang || clangKnows(clangVersion, architecture));
}

DeviceCode deviceCode(llvm::ArrayRef<std::string> arguments, const Toolchain& toolchain) {
  return (toolchain.compiler == Compiler::Clang ? clangDeviceCode : nvccDeviceCode)(arguments, toolchain);
}

Refusal unknownTarget(Image image, const ToolkitRelease& toolkit) {
  return {.reason = text("CUDA {0} cannot compile for {1}", toString(toolkit.version), toString(image)),
          .unknown = image.architecture};
}

} // namespace cuda_tidy
