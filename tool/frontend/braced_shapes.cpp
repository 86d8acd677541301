#include "tool/frontend/braced_shapes.h"

#include <clang/Lex/Preprocessor.h>

namespace cuda_tidy {

using namespace clang;

void BracedShapes::watch(Token& token) {
  if (token.is(tok::lesslessless))
    depth_ = 0;
  else if (depth_ < 0 || token.isOneOf(tok::greatergreatergreater, tok::semi))
    depth_ = -1;
  if (depth_ < 0) return;
  if (startsArgument_ && token.is(tok::l_brace)) {
    auto brace = std::make_unique<Token[]>(1);
    brace[0] = token;
    preprocessor_.EnterTokenStream(std::move(brace), 1, /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
    token.setKind(tok::identifier);
    token.setIdentifierInfo(preprocessor_.getIdentifierInfo("dim3"));
  }
  depth_ += static_cast<int>(token.isOneOf(tok::l_paren, tok::l_brace)) -
            static_cast<int>(token.isOneOf(tok::r_paren, tok::r_brace));
  startsArgument_ = depth_ == 0 && token.isOneOf(tok::lesslessless, tok::comma);
}

} // namespace cuda_tidy
