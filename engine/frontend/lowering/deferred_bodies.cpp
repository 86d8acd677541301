#include "engine/frontend/lowering/deferred_bodies.h"

#include "engine/frontend/lowering/unit_lowering.h"
#include "engine/models/models.h"

#include <clang/Parse/Parser.h>

namespace cuda_tidy {

using namespace clang;

Parser& parserOf(const Preprocessor& preprocessor) {
  // It has no other public handle than that it is this handler.
  return static_cast<Parser&>(*preprocessor.getCodeCompletionHandler());
}

void DeferredBodies::watch(const Token& token) {
  last_ = token.getLocation();
  if (depth_ == 0) return;
  open_->tokens.push_back(token);
  depth_ += static_cast<int>(token.is(tok::l_brace)) - static_cast<int>(token.is(tok::r_brace));
}

bool DeferredBodies::defer(const FunctionDecl& function) {
  // If the parser has looked ahead, tokens have gone by unseen.
  const Token& current = parserOf(preprocessor_).getCurToken();
  if (depth_ != 0 || current.isNot(tok::l_brace) || last_ != current.getLocation()) return false;
  // Library templates and other files can call these unseen.
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if ((method && method->isVirtual()) || isa<CXXConstructorDecl>(function) ||
      !(function.isTemplated() || function.isInlined() || function.isStatic() ||
        (method && !method->isOutOfLine())))
    return false;
  if (preprocessor_.getSourceManager().isInMainFile(function.getLocation()) ||
      function.getFriendObjectKind() != Decl::FOK_None || function.getParentFunctionOrMethod() ||
      function.isInvalidDecl())
    return false;
  open_ = &(bodies_[function.getCanonicalDecl()] = {.definition = &function, .tokens = {current}});
  depth_ = 1;
  return true;
}

bool DeferredBodies::canWait(const FunctionDecl& function) const {
  const auto body = bodies_.find(function.getCanonicalDecl());
  const auto isStatus = [](const ParmVarDecl* parameter) { return statusKindOf(parameter->getType()) != 0; };
  return body != bodies_.end() && llvm::none_of(function.parameters(), isStatus) &&
         llvm::none_of(body->second.tokens, [](const Token& token) {
           return token.isOneOf(tok::lesslessless, tok::kw_asm) ||
                  (token.is(tok::identifier) && mayBeCudaName(token.getIdentifierInfo()->getName()));
         });
}

SourceLocation DeferredBodies::endOf(const FunctionDecl& function) const {
  const auto body = bodies_.find(function.getCanonicalDecl());
  return body == bodies_.end() || body->second.definition != &function
             ? SourceLocation()
             : body->second.tokens.back().getLocation();
}

void DeferredBodies::parse(Sema& sema, const FunctionDecl& function) {
  const auto body = bodies_.find(function.getCanonicalDecl());
  if (body == bodies_.end()) return;
  // Clang has this way of parsing a body late for Microsoft's templates, and it serves any function.
  auto* definition = const_cast<FunctionDecl*>(body->second.definition);
  Decl* generic = definition->getDescribedFunctionTemplate();
  LateParsedTemplate late{.Toks = CachedTokens(body->second.tokens.begin(), body->second.tokens.end()),
                          .D = generic ? generic : definition,
                          .FPO = sema.getCurFPFeatures()};
  bodies_.erase(body);
  definition->setHasSkippedBody(false);
  definition->setLateTemplateParsed(true);
  // It leaves its spent tokens on the preprocessor's stack. Reading on to the end of an empty file clears
  // them.
  SourceManager& sources = sema.getSourceManager();
  sema.getPreprocessor().EnterSourceFile(sources.createFileID(llvm::MemoryBufferRef("", "")), nullptr, {});
  sema.LateTemplateParser(sema.OpaqueParser, late);
  parserOf(preprocessor_).ConsumeAnyToken();
}

} // namespace cuda_tidy
