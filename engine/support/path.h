#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace cuda_tidy {

/// The one spelling by which a file is known: absolute, with symlinks resolved if it exists.
/// A relative path is taken from `directory`, or from the working directory.
std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory = {});

/// Whether `path` is `folder` or lies below it. Both are canonical.
bool isWithin(llvm::StringRef path, llvm::StringRef folder);

} // namespace cuda_tidy
