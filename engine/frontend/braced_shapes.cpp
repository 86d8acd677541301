#include "engine/frontend/braced_shapes.h"

#include "engine/frontend/token_insertion.h"

namespace cuda_tidy {

using namespace clang;

void BracedShapes::watch(Token& token) {
  if (token.is(tok::lesslessless))
    depth_ = 0;
  else if (depth_ < 0 || token.isOneOf(tok::greatergreatergreater, tok::semi))
    depth_ = -1;
  if (depth_ < 0) return;
  if (startsArgument_ && token.is(tok::l_brace)) insertBefore(preprocessor_, token, "dim3");
  depth_ += static_cast<int>(token.isOneOf(tok::l_paren, tok::l_brace)) -
            static_cast<int>(token.isOneOf(tok::r_paren, tok::r_brace));
  startsArgument_ = depth_ == 0 && token.isOneOf(tok::lesslessless, tok::comma);
}

} // namespace cuda_tidy
