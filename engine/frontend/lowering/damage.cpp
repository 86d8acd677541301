#include "engine/frontend/lowering/damage.h"

#include "engine/frontend/lowering/deferred_bodies.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Token.h>

namespace cuda_tidy {
namespace {

using namespace clang;

bool containsErrors(const Stmt* stmt) {
  if (const auto* expr = dyn_cast_or_null<Expr>(stmt)) return expr->containsErrors();
  if (const auto* declarations = dyn_cast_or_null<DeclStmt>(stmt))
    if (llvm::any_of(declarations->decls(), std::mem_fn(&Decl::isInvalidDecl))) return true;
  return stmt && llvm::any_of(stmt->children(), containsErrors);
}

Symbol nameOf(const Decl& decl) {
  const auto* named = dyn_cast<NamedDecl>(&decl);
  return named && named->getIdentifier() ? symbolOf(named->getName()) : 0;
}

/// The part of a declaration that its users depend on.
SourceRange headOf(const Decl& decl) {
  if (const auto* function = dyn_cast<FunctionDecl>(&decl);
      function && function->doesThisDeclarationHaveABody() && function->getBody())
    return {decl.getBeginLoc(), function->getBody()->getBeginLoc()};
  return decl.getSourceRange();
}

} // namespace

Damage::Damage(const ASTContext& context, const DeferredBodies& deferred,
               const std::vector<ParseError>& errors)
    : context_(context), sources_(context.getSourceManager()), deferred_(deferred), errors_(errors) {}

void Damage::watch(const Token& token) {
  if (token.isAnnotation() || token.is(tok::eof) || isSurveyed_) return;
  tokens_.push_back(token.getLocation());
  openBraces_ += static_cast<int>(token.is(tok::l_brace)) - static_cast<int>(token.is(tok::r_brace));
}

bool Damage::exists() {
  if (isSurveyed_ || llvm::none_of(errors_, std::mem_fn(&ParseError::losesCode))) return isSurveyed_;
  isSurveyed_ = true;
  indexes_.reserve(tokens_.size());
  for (const auto [index, location] : llvm::enumerate(tokens_)) indexes_.try_emplace(location, index);
  isKept_.resize(tokens_.size());
  for (const Decl* decl : context_.getTranslationUnitDecl()->noload_decls()) survey(*decl);
  return true;
}

void Damage::survey(const Decl& decl) {
  if (decl.isImplicit() || decl.getLocation().isInvalid()) return;
  const Decl* inner = &decl;
  if (const auto* befriended = dyn_cast<FriendDecl>(inner); befriended && befriended->getFriendDecl())
    inner = befriended->getFriendDecl();
  if (const auto* generic = dyn_cast<TemplateDecl>(inner); generic && generic->getTemplatedDecl())
    inner = generic->getTemplatedDecl();
  if (!isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(inner))
    return surveyLeaf(*inner, decl.getSourceRange());

  const auto [name, afterName] = tokensOf(inner->getLocation());
  isKept_.set(name, afterName);
  // Whatever is wrong outside a class's functions can change its layout.
  bool isDamaged = inner->isInvalidDecl();
  SourceLocation previous = inner->getLocation();
  for (const Decl* member : cast<DeclContext>(inner)->noload_decls()) {
    survey(*member);
    if (!isa<RecordDecl>(inner) || member->isImplicit()) continue;
    isDamaged |= hasError({previous, member->getBeginLoc()}) ||
                 (isa<FieldDecl>(member) && damagedNames_.contains(nameOf(*member)));
    previous = member->getEndLoc();
  }
  if (isa<RecordDecl>(inner) && nameOf(*inner) != 0 &&
      (isDamaged || hasError({previous, inner->getEndLoc()})))
    damagedNames_.insert(nameOf(*inner));
}

void Damage::surveyLeaf(const Decl& decl, SourceRange range) {
  if (sources_.isInSystemHeader(sources_.getExpansionLoc(decl.getLocation()))) {
    if (decl.isInvalidDecl() && isa<TypedefNameDecl>(decl)) damagedNames_.insert(nameOf(decl));
    return;
  }
  if (const auto* function = dyn_cast<FunctionDecl>(&decl)) {
    if (const SourceLocation end = deferred_.endOf(*function); end.isValid()) range.setEnd(end);
    if (function->isThisDeclarationADefinition()) definitions_.push_back(range);
  }
  if (!decl.isInvalidDecl() && !touches(headOf(decl))) {
    const auto [first, end] = tokensOf(range);
    isKept_.set(first, end);
    return;
  }
  if (nameOf(decl) != 0) damagedNames_.insert(nameOf(decl));
  if (const auto* enumeration = dyn_cast<EnumDecl>(&decl))
    for (const EnumConstantDecl* constant : enumeration->enumerators())
      damagedNames_.insert(nameOf(*constant));
}

bool Damage::hasError(SourceRange range, bool losesCode) const {
  if (range.isInvalid()) return false;
  if (errors_.size() >= parseErrorLimit) return losesCode;
  const CharSourceRange written = sources_.getExpansionRange(range);
  // Locations in one file are ordered by their encoding.
  return llvm::any_of(errors_, [&](const ParseError& error) {
    return error.losesCode == losesCode && written.getBegin() <= error.location &&
           error.location <= written.getEnd();
  });
}

std::pair<size_t, size_t> Damage::tokensOf(SourceRange range) const {
  const auto first = indexes_.find(range.getBegin());
  const auto last = indexes_.find(range.getEnd());
  if (range.isInvalid() || first == indexes_.end() || last == indexes_.end() || last->second < first->second)
    return {};
  return {first->second, last->second + 1};
}

char Damage::firstLetter(size_t token) const { return *sources_.getCharacterData(tokens_[token]); }

Symbol Damage::wordAt(size_t token) const {
  const char* begin = sources_.getCharacterData(tokens_[token]);
  if (!isAsciiIdentifierStart(*begin)) return 0;
  const char* end = begin;
  while (isAsciiIdentifierContinue(*end)) ++end;
  return symbolOf({begin, end});
}

bool Damage::touches(SourceRange range, const llvm::DenseSet<Symbol>& locals) {
  if (!exists()) return false;
  const auto [first, end] = tokensOf(range);
  for (size_t token = first; token < end; ++token)
    if (const Symbol word = wordAt(token);
        word != 0 && (damagedNames_.contains(word) || locals.contains(word)))
      return true;
  // An error about what should follow lies between the last token and the next.
  if (first != end && end < tokens_.size() && !StringRef(";{}").contains(firstLetter(end - 1)) &&
      sources_.isWrittenInSameFile(sources_.getExpansionLoc(range.getEnd()),
                                   sources_.getExpansionLoc(tokens_[end])))
    range.setEnd(tokens_[end]);
  return hasError(range) ||
         (first != end && end == tokens_.size() && !StringRef(";}").contains(firstLetter(end - 1)));
}

bool Damage::touches(const Stmt& stmt, ArrayRef<const Stmt*> bodies, const llvm::DenseSet<Symbol>& locals) {
  if (!exists()) return false;
  SourceLocation from = stmt.getBeginLoc();
  for (const Stmt* body : bodies) {
    if (!body) continue;
    // Clang puts an empty statement in place of one that it drops.
    if (const auto [first, end] = tokensOf(body->getBeginLoc());
        isa<NullStmt>(body) && first != end && firstLetter(first) != ';')
      return true;
    if (touches({from, body->getBeginLoc()}, locals)) return true;
    from = body->getEndLoc();
  }
  if ((bodies.empty() || from != stmt.getEndLoc()) && touches({from, stmt.getEndLoc()}, locals)) return true;
  const bool isBroken =
      bodies.empty() ? containsErrors(&stmt) : llvm::any_of(stmt.children(), [&](const Stmt* child) {
        return !llvm::is_contained(bodies, child) && containsErrors(child);
      });
  // A call of a function that the toolkit has removed is kept.
  return isBroken && !hasError(stmt.getSourceRange(), /*losesCode=*/false);
}

bool Damage::spoils(const FunctionDecl& function) {
  if (!exists()) return false;
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const FunctionDecl& written = pattern ? *pattern : function;
  if (function.isInvalidDecl() || (!written.isImplicit() && touches(headOf(written)))) return true;
  if (openBraces_ >= 0) return false;
  // With a closing brace too many, the errors after a function may be in the rest of its body.
  const auto own = std::ranges::find(definitions_, written.getEndLoc(), &SourceRange::getEnd);
  return own != definitions_.end() &&
         hasError({own->getEnd(),
                   std::next(own) == definitions_.end() ? tokens_.back() : std::next(own)->getBegin()});
}

bool Damage::liesBetween(SourceLocation previous, SourceLocation next) {
  if (!exists()) return false;
  const auto [first, end] = tokensOf({previous, next});
  for (size_t token = first + 1; token + 1 < end; ++token)
    if (firstLetter(token) != ';') return true;
  return next.isInvalid() || hasError({previous, next});
}

void Damage::markLost(SourceRange range) {
  if (!exists()) return;
  const auto [first, end] = tokensOf(range);
  isKept_.reset(first, end);
}

LostText Damage::lostText() {
  LostText lost;
  if (!exists()) return lost;
  for (size_t token = 0; token < tokens_.size(); ++token)
    if (!isKept_[token] && !sources_.isInSystemHeader(sources_.getExpansionLoc(tokens_[token])))
      lost.words.push_back(wordAt(token));
  llvm::sort(lost.words);
  lost.words.erase(llvm::unique(lost.words), lost.words.end());
  const SourceLocation fileStart = sources_.getLocForStartOfFile(sources_.getMainFileID());
  const auto last = std::ranges::find_if(definitions_.rbegin(), definitions_.rend(), [&](SourceRange each) {
    return sources_.isInMainFile(each.getBegin());
  });
  lost.reachesEnd = openBraces_ > 0 || hasError({last == definitions_.rend() ? fileStart : last->getBegin(),
                                                 sources_.getLocForEndOfFile(sources_.getMainFileID())});
  return lost;
}

} // namespace cuda_tidy
