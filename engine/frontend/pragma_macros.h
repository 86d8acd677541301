#pragma once

namespace clang {
class Preprocessor;
} // namespace clang

namespace cuda_tidy {

/// nvcc reads its preprocessor's output again, so `#define UNROLL #pragma unroll` works there. This makes
/// such macros empty.
void dropPragmaMacros(clang::Preprocessor& preprocessor);

} // namespace cuda_tidy
