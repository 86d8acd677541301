#include "engine/frontend/template_keyword.h"

#include "engine/frontend/token_insertion.h"
#include <clang/AST/DeclTemplate.h>

namespace cuda_tidy {

using namespace clang;

namespace {

/// Whether the text reads `<...>(`, which a comparison hardly does.
bool startsWithTemplateCall(const char* text) {
  const StringRef rest = StringRef(text, std::strcspn(text, ";{")).ltrim();
  if (!rest.starts_with("<")) return false;
  int depth = 0;
  for (const auto [index, letter] : llvm::enumerate(rest)) {
    depth += static_cast<int>(letter == '<') - static_cast<int>(letter == '>');
    if (depth == 0) return rest.substr(index + 1).ltrim().starts_with("(");
  }
  return false;
}

} // namespace

void TemplateKeywordInserter::noteClass(const TagDecl& tag) {
  if (!tag.isDependentType()) return;
  for (const Decl* member : tag.noload_decls())
    if (const auto* function = dyn_cast<FunctionTemplateDecl>(member); function && function->getIdentifier())
      memberTemplates_.insert(function->getIdentifier());
}

void TemplateKeywordInserter::watch(Token& token) {
  if (token.isOneOf(tok::kw_template, tok::kw_friend) && !followsAccess_) isInTemplateHead_ = true;
  if (token.isOneOf(tok::l_brace, tok::semi)) isInTemplateHead_ = false;
  const bool isAccess =
      token.isOneOf(tok::period, tok::arrow) || (token.is(tok::coloncolon) && !isInTemplateHead_);
  // During a tentative parse, Clang has already kept a copy of the token.
  if (!std::exchange(followsAccess_, isAccess) || !token.is(tok::identifier) ||
      !memberTemplates_.contains(token.getIdentifierInfo()) || preprocessor_.isBacktrackEnabled() ||
      !startsWithTemplateCall(preprocessor_.getSourceManager().getCharacterData(token.getLocation()) +
                              token.getLength()))
    return;
  insertBefore(preprocessor_, token, "template");
}

} // namespace cuda_tidy
