#pragma once

#include "engine/frontend/dialect.h"

namespace clang {
class Preprocessor;
}

namespace cuda_tidy {

/// Where the project is built with GCC, its own files see GCC's version macros and none of Clang's. Library
/// headers keep seeing Clang's, since they would use extensions that only GCC has.
void showHostCompilerMacros(clang::Preprocessor& preprocessor, const Dialect& dialect);

} // namespace cuda_tidy
