#pragma once

#include "engine/toolchain/compile_command.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

using SharedToolkit = std::shared_ptr<const Toolkit>;

/// Finds CUDA headers and reads their version, by looking at files only. Each place is examined once.
class ToolkitFinder {
public:
  /// Throws UserError if --cuda-path is given and holds no headers.
  explicit ToolkitFinder(const std::string& cudaPath);

  /// What --cuda-path names, if it is given.
  [[nodiscard]] const SharedToolkit& named() const { return named_; }
  /// Null unless the canonical `folder` is one of a toolkit's include folders.
  SharedToolkit withIncludeDir(llvm::StringRef folder);
  /// `folder` is a toolkit's root, its include folder, or where pip put NVIDIA's packages.
  SharedToolkit at(const std::string& folder);
  /// The toolkit of the nvcc at an absolute path.
  SharedToolkit ofCompiler(const std::string& nvcc);
  /// The toolkit for commands that show none: --cuda-path, else the first in the usual places.
  SharedToolkit fallback();
  /// Where fallback() looked in vain, and how to get the headers.
  [[nodiscard]] static std::string adviceWhenMissing();

private:
  SharedToolkit named_;
  std::optional<SharedToolkit> fallback_;
  llvm::StringMap<SharedToolkit> byIncludeDir_;
  llvm::StringMap<SharedToolkit> byFolder_;
  llvm::StringMap<SharedToolkit> byCompiler_;
};

} // namespace cuda_tidy
