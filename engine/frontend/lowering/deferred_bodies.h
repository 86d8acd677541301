#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseMap.h>

#include <vector>

namespace clang {
class FunctionDecl;
class Parser;
class Preprocessor;
class Sema;
} // namespace clang

namespace cuda_tidy {

/// The parser that reads the file, which is still alive while the file is lowered.
clang::Parser& parserOf(const clang::Preprocessor& preprocessor);

/// A file uses few of the functions in the project's headers, yet their bodies take most of its parse. So the
/// bodies are kept as tokens, and parsed after the end of the file if they turn out to be needed.
class DeferredBodies {
public:
  explicit DeferredBodies(const clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  /// Called with each token before the parser sees it.
  void watch(const clang::Token& token);
  /// Asked as the parser reaches a body. If this is true, the parser must skip it.
  bool defer(const clang::FunctionDecl& function);
  /// Whether the body is deferred and has nothing to do with CUDA, so that it matters only if it is called.
  [[nodiscard]] bool canWait(const clang::FunctionDecl& function) const;
  /// The closing brace of the body, if that is deferred.
  [[nodiscard]] clang::SourceLocation endOf(const clang::FunctionDecl& function) const;
  /// Does nothing unless the function's body is deferred.
  void parse(clang::Sema& sema, const clang::FunctionDecl& function);

private:
  struct Body {
    const clang::FunctionDecl* definition = nullptr;
    std::vector<clang::Token> tokens;
  };

  const clang::Preprocessor& preprocessor_;
  llvm::DenseMap<const clang::FunctionDecl*, Body> bodies_;
  clang::SourceLocation last_;
  /// The body that is being skipped, and how many braces are open in it.
  Body* open_ = nullptr;
  int depth_ = 0;
};

} // namespace cuda_tidy
