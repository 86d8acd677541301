#pragma once

#include "engine/toolchain/versions.h"

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace cuda_tidy {

/// The macros that nvcc defines for one pass over device code only, with their values.
inline std::vector<std::pair<std::string, int>> architectureMacros(Architecture pass,
                                                                   ToolkitVersion toolkit) {
  const int number = pass.capability * 10;
  const bool knowsFamilies = toolkit >= ToolkitVersion{12, 9};
  std::vector<std::pair<std::string, int>> macros{{"__CUDA_ARCH__", number}};
  if (pass.suffix == 'a')
    macros.emplace_back("__CUDA_ARCH_FEAT_SM" + std::to_string(pass.capability) + "_ALL", 1);
  if (pass.suffix == 'a' && knowsFamilies) macros.emplace_back("__CUDA_ARCH_SPECIFIC__", number);
  if (pass.suffix != 0 && knowsFamilies) macros.emplace_back("__CUDA_ARCH_FAMILY_SPECIFIC__", number);
  return macros;
}

/// Whether some pass defines it in that way.
inline bool isArchitectureMacro(llvm::StringRef name) {
  return name.consume_front("__CUDA_ARCH_") &&
         (name == "_" || name == "SPECIFIC__" || name == "FAMILY_SPECIFIC__" || name.starts_with("FEAT_"));
}

} // namespace cuda_tidy
