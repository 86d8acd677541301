#pragma once

#include "engine/toolchain/images.h"

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cuda_tidy {

/// The images of one translation unit, or of one device link.
struct Fatbin {
  size_t imageCount = 0;
  /// Compiled with -rdc, so a device link or the driver has to link it.
  bool relocatable = false;
  Images images;
  std::string ptxIsa;
  /// The kernels and other global symbols that its machine code defines.
  std::set<std::string> symbols;
};

struct BinaryLayout {
  /// In the order that cuobjdump lists them, without their contents.
  std::vector<Fatbin> fatbins;
  /// As its uncompressed machine code records it.
  std::optional<ToolkitVersion> toolkit;
};

/// cuobjdump does not say where one translation unit's images end, so this counts them. Throws UserError.
BinaryLayout readLayout(const std::string& path);

/// Fills in the contents from the output of `cuobjdump -all -symbols`. False if it lists other images.
bool readListing(llvm::StringRef listing, std::vector<Fatbin>& fatbins);

/// What must each suit a GPU: drops the fatbins without code, and joins a device link's with its inputs.
std::vector<Fatbin> loadedModules(std::vector<Fatbin> fatbins);

} // namespace cuda_tidy
