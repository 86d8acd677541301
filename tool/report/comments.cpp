#include "tool/report/comments.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace cuda_tidy {

std::vector<llvm::StringRef> commentsOf(llvm::StringRef code) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, code.begin(), code.begin(), code.end());
  lexer.SetCommentRetentionState(true);
  std::vector<llvm::StringRef> comments;
  clang::Token token;
  for (bool atEnd = false; !atEnd;) {
    atEnd = lexer.LexFromRawLexer(token);
    if (token.is(clang::tok::comment))
      comments.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return comments;
}

} // namespace cuda_tidy
