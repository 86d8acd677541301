#pragma once

#include "engine/frontend/lowering/lower.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>

#include <deque>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class Stmt;
class Token;
} // namespace clang

namespace cuda_tidy {

/// Tells which parts of the AST cannot be trusted. After an error, Clang drops some code without a word and
/// puts int in place of types that it does not know, so the errors' own places are not enough.
class Damage {
public:
  Damage(const clang::ASTContext& context, const DeferredBodies& deferred,
         const std::vector<ParseError>& errors);

  /// Called with each token that the parser sees.
  void watch(const clang::Token& token);

  /// Whether the text holds an error, or names a declaration that is damaged or among `locals`.
  bool touches(clang::SourceRange range, const llvm::DenseSet<Symbol>& locals = {});
  /// Judges all of the statement but `bodies`, which are statements inside it.
  bool touches(const clang::Stmt& stmt, llvm::ArrayRef<const clang::Stmt*> bodies,
               const llvm::DenseSet<Symbol>& locals);
  /// Whether the function's head is damaged, or its body may have ended too early.
  bool spoils(const clang::FunctionDecl& function);
  /// Whether code was dropped between two tokens.
  bool liesBetween(clang::SourceLocation previous, clang::SourceLocation next);

  /// Records that the facts leave this text out.
  void markLost(clang::SourceRange range);
  LostText lostText();

private:
  /// Whether any error loses code. The first time that one does, the declarations are surveyed.
  bool exists();
  void survey(const clang::Decl& decl);
  void surveyLeaf(const clang::Decl& decl, clang::SourceRange range);
  [[nodiscard]] bool hasError(clang::SourceRange range, bool losesCode = true) const;
  /// The indexes [first, end) of a range's tokens; empty if the parser did not see its ends.
  [[nodiscard]] std::pair<size_t, size_t> tokensOf(clang::SourceRange range) const;
  [[nodiscard]] char firstLetter(size_t token) const;
  /// 0 unless the token is an identifier.
  [[nodiscard]] Symbol wordAt(size_t token) const;

  const clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  const DeferredBodies& deferred_;
  const std::vector<ParseError>& errors_;
  std::deque<clang::SourceLocation> tokens_;
  /// Opening braces less closing ones.
  int openBraces_ = 0;

  bool isSurveyed_ = false;
  llvm::DenseMap<clang::SourceLocation, uint32_t> indexes_;
  /// The tokens that the facts account for.
  llvm::BitVector isKept_;
  llvm::DenseSet<Symbol> damagedNames_;
  /// The project's function definitions, in order.
  std::vector<clang::SourceRange> definitions_;
};

} // namespace cuda_tidy
