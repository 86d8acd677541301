#pragma once

// A precompiled header is read before a file's first line, so it moves library headers ahead of the project's
// code. These watchers find out whether that can have changed anything.

#include "engine/frontend/frontend.h"

#include <functional>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cuda_tidy {

/// The text that is precompiled.
std::string hoistedText(llvm::ArrayRef<std::string> headers);

/// Adds to `precompiled.testedMacros` while its headers are read.
void recordTestedMacros(clang::Preprocessor& preprocessor, Precompiled& precompiled);

/// Follows a precompilation. Afterwards, the function fills in `usedNames`.
std::function<void(Precompiled&)> recordUsedNames(clang::Preprocessor& preprocessor);

/// Adds to `headers` the library headers that the project's code includes.
void listLibraryIncludes(clang::Preprocessor& preprocessor, std::vector<std::string>& headers);

/// Follows a parse that uses `precompiled`. Afterwards, the function says whether the file included every
/// one of its headers, and neither configured nor tested one before it did.
std::function<bool()> watchHoisting(clang::Preprocessor& preprocessor, const Precompiled& precompiled);

} // namespace cuda_tidy
