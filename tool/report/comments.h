#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace cuda_tidy {

/// The comments of C++ code, as parts of it. A NUL must follow the code.
std::vector<llvm::StringRef> commentsOf(llvm::StringRef code);

} // namespace cuda_tidy
