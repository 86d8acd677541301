#include "engine/frontend/lowering/probe.h"

#include "engine/frontend/lowering/deferred_bodies.h"
#include "engine/frontend/lowering/reaction.h"
#include "engine/frontend/lowering/unit_lowering.h"
#include "engine/models/statuses.h"
#include "engine/support/text.h"

#include <clang/Parse/Parser.h>

namespace cuda_tidy {

using namespace clang;

namespace {

/// `serial` keeps the names of all probes apart.
std::string probeText(const Checker& checker, ProbeResult result, const NamespaceDecl* scope,
                      unsigned serial) {
  const StringRef type = statusType(checker.status).name;
  const std::string source = text("{0}{1}", probeStatus, serial);
  const std::string end = text("{0}{1}", probeEnd, serial);
  const std::array<std::string, 3> arguments{source + "()", "", "\"text\""};
  const std::array<StringRef, 3> results{"void", type, "int"};
  std::string function =
      text("{0} cuda_tidy_probe{1}(void) {{ {2}({3}); {4}(); }", results[static_cast<size_t>(result)], serial,
           checker.name, arguments[static_cast<size_t>(checker.form)], end);
  for (; scope; scope = dyn_cast<NamespaceDecl>(scope->getParent()->getEnclosingNamespaceContext()))
    function = text("namespace {0} {{ {1} }", scope->getName(), function);
  return text("{0} {1}(void); void {2}(void); {3}\n", type, source, end, function);
}

bool isText(const Stmt* stmt) {
  const auto* expr = dyn_cast<Expr>(stmt);
  return expr && isa<StringLiteral>(expr->IgnoreParenCasts());
}

class ExpansionReader {
public:
  ExpansionReader(const FunctionDecl& probe, uint8_t status, ProbeResult result)
      : sources_(probe.getASTContext().getSourceManager()),
        probeFile_(sources_.getFileID(probe.getLocation())), status_(status), result_(result) {
    add(probe.getBody(), /*isExpanded=*/true);
  }

  std::optional<Expansion> read() {
    while (!pending_.empty()) {
      const auto [stmt, isExpanded] = pending_.pop_back_val();
      if (!fitsStatus(*stmt) || (isExpanded && !readExpanded(*stmt))) return std::nullopt;
      for (const Stmt* child : stmt->children()) add(child, isExpanded);
    }
    return expansion_;
  }

private:
  void add(const Stmt* stmt, bool isExpanded) {
    if (stmt) pending_.emplace_back(stmt, isExpanded);
  }

  [[nodiscard]] bool fitsStatus(const Stmt& stmt) const {
    const auto* expr = dyn_cast<Expr>(&stmt);
    if (!expr) return true;
    uint8_t kind = statusKindOf(expr->getType());
    // In C, an enumerator is an int.
    if (const auto* named = dyn_cast<DeclRefExpr>(expr);
        named && kind == 0 && named->getDecl()->getIdentifier())
      kind = statusKindOfSuccess(named->getDecl()->getName());
    return !expr->containsErrors() && (kind == 0 || kind == status_);
  }

  bool readExpanded(const Stmt& stmt) {
    need(sources_.getSpellingLoc(stmt.getBeginLoc()));
    if (const auto* declarations = dyn_cast<DeclStmt>(&stmt))
      for (const Decl* decl : declarations->decls())
        if (const auto* named = dyn_cast<NamedDecl>(decl))
          expansion_.locals.push_back(named->getNameAsString());
    // The macro wants a statement, not a message.
    if (const auto* block = dyn_cast<CompoundStmt>(&stmt); block && llvm::any_of(block->body(), isText))
      return false;
    if (const auto* returning = dyn_cast<ReturnStmt>(&stmt)) return fitsResult(returning->getRetValue());
    const auto* named = dyn_cast<DeclRefExpr>(&stmt);
    if (!named) return true;
    need(sources_.getExpansionLoc(named->getDecl()->getCanonicalDecl()->getLocation()));
    const auto* function = dyn_cast<FunctionDecl>(named->getDecl());
    if (!function) return true;
    if (function->isTemplateInstantiation()) add(function->getBody(), /*isExpanded=*/false);
    // C declares an unknown function on its first use.
    return !function->isInvalidDecl() &&
           (!function->isImplicit() || function->getNameAsString().starts_with("__") ||
            !function->getIdentifier());
  }

  bool fitsResult(const Expr* value) {
    expansion_.returns = true;
    if (!value || result_ == ProbeResult::Void) return !value && result_ == ProbeResult::Void;
    return result_ == ProbeResult::ExitCode ||
           statusKindOf(value->IgnoreParenImpCasts()->getType()) == status_;
  }

  void need(SourceLocation location) {
    if (location.isInvalid() || sources_.isInSystemHeader(location)) return;
    const FileID file = sources_.getFileID(location);
    if (file == probeFile_ || !sources_.getFileEntryRefForID(file)) return;
    expansion_.needs.push_back(location);
    if (expansion_.ready.isInvalid() || sources_.isBeforeInTranslationUnit(expansion_.ready, location))
      expansion_.ready = location;
  }

  const SourceManager& sources_;
  FileID probeFile_;
  uint8_t status_;
  ProbeResult result_;
  SmallVector<std::pair<const Stmt*, bool>> pending_;
  Expansion expansion_;
};

} // namespace

const FunctionDecl* parseProbe(Sema& sema, const Checker& checker, ProbeResult result,
                               const NamespaceDecl* scope) {
  SourceManager& sources = sema.getSourceManager();
  Preprocessor& preprocessor = sema.getPreprocessor();
  Parser& parser = parserOf(preprocessor);
  const SourceLocation fileEnd = sources.getLocForEndOfFile(sources.getMainFileID());
  const FileID file = sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(probeText(
                                               checker, result, scope, sources.local_sloc_entry_size())),
                                           SrcMgr::C_User, 0, 0, fileEnd);

  const DiagnosticErrorTrap errors(sema.getDiagnostics());
  preprocessor.EnterSourceFile(file, nullptr, fileEnd);
  parser.ConsumeToken();
  Parser::DeclGroupPtrTy last;
  Sema::ModuleImportState imports = Sema::ModuleImportState::NotACXX20Module;
  while (parser.getCurToken().isNot(tok::eof)) parser.ParseTopLevelDecl(last, imports);
  if (errors.hasErrorOccurred() || !last) return nullptr;
  const Decl* decl = *last.get().begin();
  while (const auto* inside = dyn_cast<NamespaceDecl>(decl)) decl = *inside->decls_begin();
  const auto* probe = dyn_cast<FunctionDecl>(decl);
  return probe && probe->hasBody() ? probe : nullptr;
}

std::optional<Expansion> expansionIn(const FunctionDecl& probe, uint8_t status, ProbeResult result) {
  return ExpansionReader(probe, status, result).read();
}

} // namespace cuda_tidy
