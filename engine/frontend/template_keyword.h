#pragma once

#include <llvm/ADT/DenseSet.h>

namespace clang {
class IdentifierInfo;
class Preprocessor;
class TagDecl;
class Token;
} // namespace clang

namespace cuda_tidy {

/// nvcc reads `tile.load<4>(p)` as a call even where the type of `tile` depends on a template parameter,
/// since it looks into the primary template. This supplies the keyword `template` that Clang needs there.
class TemplateKeywordInserter {
public:
  explicit TemplateKeywordInserter(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  /// Learns the names of a class template's member templates.
  void noteClass(const clang::TagDecl& tag);
  /// May turn the token that the parser is about to get into the keyword, and put it back to come next.
  void watch(clang::Token& token);

private:
  clang::Preprocessor& preprocessor_;
  llvm::DenseSet<const clang::IdentifierInfo*> memberTemplates_;
  bool followsAccess_ = false;
  /// Between `template` and the body or the end of its declaration, where the keyword is not allowed.
  bool isInTemplateHead_ = false;
};

} // namespace cuda_tidy
