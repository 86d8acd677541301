#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace cuda_tidy {

/// Visual Studio writes launches as `kernel << <grid, block >> > ()`, which nvcc accepts and Clang does not.
/// Returns the text with those closed up and every other byte in its place; nothing if it has none.
std::optional<std::string> joinChevrons(llvm::StringRef text);

} // namespace cuda_tidy
