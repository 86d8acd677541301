#pragma once

#include <clang/Lex/Token.h>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cuda_tidy {

/// nvcc accepts `kernel<<<{x, y}, block>>>`. Clang wants `dim3{x, y}`, so the name is slipped in.
class BracedShapes {
public:
  explicit BracedShapes(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}
  /// Called with each token before the parser sees it.
  void watch(clang::Token& token);

private:
  clang::Preprocessor& preprocessor_;
  /// The brackets open within a launch's chevrons; -1 outside them.
  int depth_ = -1;
  bool startsArgument_ = false;
};

} // namespace cuda_tidy
