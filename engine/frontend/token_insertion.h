#pragma once

#include <clang/Lex/Preprocessor.h>

namespace cuda_tidy {

/// Has the parser see the identifier or keyword `word` now, and `token` after it.
inline void insertBefore(clang::Preprocessor& preprocessor, clang::Token& token, llvm::StringRef word) {
  auto postponed = std::make_unique<clang::Token[]>(1);
  postponed[0] = token;
  preprocessor.EnterTokenStream(std::move(postponed), 1, /*DisableMacroExpansion=*/true,
                                /*IsReinject=*/false);
  clang::IdentifierInfo* name = preprocessor.getIdentifierInfo(word);
  token.setKind(name->getTokenID());
  token.setIdentifierInfo(name);
}

} // namespace cuda_tidy
