#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/FormatVariadic.h>

#include <string>

namespace cuda_tidy {

/// `text("{0} of {1}", done, total)`
template <class... Args> std::string text(const char* format, const Args&... args) {
  return llvm::formatv(format, args...).str();
}

/// "a.cu and 2 more" for the first of 3.
inline std::string andMore(llvm::StringRef first, size_t count) {
  return count > 1 ? text("{0} and {1} more", first, count - 1) : first.str();
}

/// "; did you mean 'x'?" for the closest of `known`, or nothing when none is close.
std::string didYouMean(llvm::StringRef given, llvm::ArrayRef<std::string> known);

} // namespace cuda_tidy
