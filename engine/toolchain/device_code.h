#pragma once

#include "engine/toolchain/compile_command.h"
#include "engine/toolchain/images.h"
#include "engine/toolchain/toolkits.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cuda_tidy {

/// What decides the device code that a command makes, apart from its flags.
struct Toolchain {
  Compiler compiler = Compiler::Nvcc;
  ToolkitRelease toolkit;
  /// 0 if it is not known.
  int clangVersion = 0;
  /// The GPUs that `native` finds.
  std::vector<Capability> nativeCapabilities;

  [[nodiscard]] bool targets(Architecture architecture) const;
};

/// Why the compiler stops.
struct Refusal {
  std::string reason;
  /// Empty where it follows from `unknown`.
  std::string fix;
  /// The target that the toolkit lacks, if that is the reason.
  std::optional<Architecture> unknown;
  /// nvcc accepts the flags, and ptxas or nvlink then fails.
  bool byLaterStep = false;
};

/// What a command embeds in its output.
struct DeviceCode {
  Images images;
  /// The values of __CUDA_ARCH__ / 10 that the source is compiled with.
  std::set<Capability> virtuals;
  /// The same with their suffixes: one for each pass of the compiler over the source.
  std::set<Architecture> passes;
  std::optional<Refusal> refusal;
  /// The arguments that choose the targets, as written.
  std::vector<std::string> flags;
  /// The compiler chose the target.
  bool usesDefault = false;
  /// `native` with no GPU here, so a build on another machine differs.
  bool nativeIsUnknown = false;
  bool relocatable = false;
  /// -dlto, which rules out -gencode.
  bool optimizesAtLink = false;
  /// The command also links, so no later step can add machine code.
  bool links = false;
  /// False for -ptx, -E and the like, whose output is no part of a host program.
  bool makesObject = true;
};

/// `arguments` starts with the compiler.
DeviceCode nvccDeviceCode(llvm::ArrayRef<std::string> arguments, const Toolchain& toolchain);
DeviceCode clangDeviceCode(llvm::ArrayRef<std::string> arguments, const Toolchain& toolchain);
DeviceCode deviceCode(llvm::ArrayRef<std::string> arguments, const Toolchain& toolchain);

/// Whether that release of clang has the target; true for releases that are newer than this tool.
bool clangKnows(int clangVersion, Architecture architecture);

Refusal unknownTarget(Image image, const ToolkitRelease& toolkit);

} // namespace cuda_tidy
