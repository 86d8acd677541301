#include "engine/frontend/lowering/checker_search.h"

#include "engine/edits/new_checker.h"
#include "engine/frontend/lowering/checker_candidates.h"
#include "engine/frontend/lowering/directives.h"
#include "engine/frontend/lowering/probe.h"
#include "engine/frontend/lowering/reaction.h"
#include "engine/frontend/lowering/unit_lowering.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/CrashRecoveryContext.h>

namespace cuda_tidy {

using namespace clang;

namespace {

constexpr size_t mostNamespaces = 4;

/// The innermost namespace that has a name, or null.
const NamespaceDecl* namespaceOf(const Decl& decl) {
  for (const DeclContext* scope = decl.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* found = dyn_cast<NamespaceDecl>(scope); found && found->getIdentifier())
      return found->getCanonicalDecl();
  return nullptr;
}

bool hasResult(const FunctionDecl& function, ProbeResult result, uint8_t status) {
  // A deduced result, as most lambdas have, could be changed by a new return.
  if (function.getDeclaredReturnType()->getContainedAutoType()) return false;
  switch (result) {
  case ProbeResult::Void: return function.getReturnType()->isVoidType();
  case ProbeResult::Status: return statusKindOf(function.getReturnType()) == status;
  case ProbeResult::ExitCode: return function.isMain();
  }
  return false;
}

} // namespace

class CheckerSearch {
public:
  explicit CheckerSearch(UnitLowering& lowering)
      : lowering_(lowering), unit_(lowering.unit_), sources_(lowering.sources_),
        preprocessor_(lowering.sema_.getPreprocessor()), files_(unit_.files.size()),
        functions_(unit_.functions.size()) {
    for (const auto& [file, index] : lowering.files_) files_[index] = file;
    for (const auto& [decl, index] : lowering.indexes_)
      if (const auto* function = dyn_cast<FunctionDecl>(decl);
          function && unit_.callees[index].definition != none)
        functions_[unit_.callees[index].definition] = function;
  }

  void run() {
    const std::vector<Checker> candidates = checkerCandidates(
        unit_, lowering_.sema_, [&](uint32_t file) { return sources_.getBufferData(files_[file]); });
    surveyFunctions();
    const size_t calleeCount = unit_.callees.size();
    const bool hasDeviceCode = unit_.hasDeviceCode;
    preprocessor_.getDiagnostics().setSuppressAllDiagnostics(true);
    // A macro that was never meant for such a use can crash Clang, which must not cost the file its findings.
    llvm::CrashRecoveryContext::Enable();
    llvm::CrashRecoveryContext().RunSafely([&] {
      for (const Checker& candidate : candidates) examine(candidate);
    });
    llvm::CrashRecoveryContext::Disable();
    // The probes, and the templates that only they instantiate, are no part of the program.
    unit_.functions.resize(functions_.size());
    unit_.callees.resize(calleeCount);
    unit_.hasDeviceCode = hasDeviceCode;
  }

private:
  /// Notes the namespaces in which statuses arise, and the names that new checkers for them cannot have.
  void surveyFunctions() {
    llvm::SmallSetVector<uint8_t, 4> kinds;
    for (const auto [function, decl] : llvm::zip(unit_.functions, functions_)) {
      for (const Op& op : function.ops) {
        if (!decl || statusOf(function, op) == 0) continue;
        kinds.insert(statusOf(function, op));
        if (namespaceOf(*decl) && namespaces_.size() < mostNamespaces) namespaces_.insert(namespaceOf(*decl));
      }
    }
    for (const uint8_t status : kinds) {
      for (const NewChecker::Reaction reaction : NewChecker::reactions) {
        for (const std::string& name : NewChecker{.status = status, .reaction = reaction}.names()) {
          const IdentifierInfo* word = preprocessor_.getIdentifierInfo(name);
          if (word->hadMacroDefinition() || word->getFETokenInfo() ||
              lowering_.directives_.isDefinedElsewhere(name))
            unit_.takenNames.push_back(name);
        }
      }
    }
  }

  void examine(const Checker& candidate) {
    // A debug build's checker would take the call out of the release build.
    if (candidate.form == Checker::Form::Wrapper && lowering_.directives_.mayDropArgument(candidate.name, 0))
      return;
    IdentifierInfo* name = preprocessor_.getIdentifierInfo(candidate.name);
    MacroDirective* history = preprocessor_.getLocalMacroDirectiveHistory(name);
    MacroDirective::DefInfo macro = history ? history->getDefinition() : MacroDirective::DefInfo();
    if (macro && macro.isUndefined()) preprocessor_.appendDefMacroDirective(name, macro.getMacroInfo());
    bool standsAlone = probe(candidate, macro, nullptr);
    if (!standsAlone)
      for (const NamespaceDecl* scope : namespaces_) standsAlone |= probe(candidate, macro, scope);
    if (macro && macro.isUndefined())
      preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                   UndefMacroDirective(macro.getUndefLocation()));
    if (standsAlone || !macro || candidate.uses.empty() || candidate.form != Checker::Form::Wrapper) return;

    // Where it is used already, it must fit.
    Checker checker = candidate;
    checker.reaction = Checker::Reaction::Unknown;
    checker.locals = lowering_.directives_.wordsReachedBy(candidate.name);
    const auto hasAny = [&](std::initializer_list<StringRef> keywords) {
      return llvm::any_of(keywords,
                          [&](StringRef keyword) { return llvm::is_contained(checker.locals, keyword); });
    };
    // Where it leaves for depends on the loops around each use.
    if (hasAny({"break", "continue"}) && !hasAny({"while", "for", "switch"})) return;
    for (const auto [word, next] : llvm::zip(checker.locals, llvm::drop_begin(checker.locals)))
      if (word == "goto") checker.labels.push_back(next);
    std::erase_if(checker.locals, [](const std::string& word) { return !isValidAsciiIdentifier(word); });
    add(std::move(checker), {.ready = macro.getLocation()}, macro);
  }

  /// Whether the candidate, be it a checker or not, compiles in `scope` and asks nothing of its function.
  bool probe(const Checker& candidate, MacroDirective::DefInfo macro, const NamespaceDecl* scope) {
    for (const ProbeResult result : {ProbeResult::Void, ProbeResult::Status, ProbeResult::ExitCode}) {
      const FunctionDecl* function = parseProbe(lowering_.sema_, candidate, result, scope);
      if (!function) continue;
      const uint32_t callee = lowering_.callee(*function);
      lowering_.lowerScheduled();
      const uint32_t lowered = unit_.callees[callee].definition;
      std::optional<Expansion> expansion = expansionIn(*function, candidate.status, result);
      if (!expansion || lowered == none) continue;
      std::optional<Checker> checker = withReaction(candidate, unit_, unit_.functions[lowered]);
      if (!checker) return !expansion->returns;
      checker->locals = std::move(expansion->locals);
      for (const auto [index, decl] : llvm::enumerate(functions_))
        if (!decl || (expansion->returns && !hasResult(*decl, result, candidate.status)) ||
            (scope && !scope->Encloses(decl->getDeclContext())))
          checker->misfits.push_back(index);
      add(std::move(*checker), *expansion, macro);
      return !expansion->returns;
    }
    return false;
  }

  void add(Checker checker, const Expansion& expansion, MacroDirective::DefInfo macro) {
    SourceLocation ready = expansion.ready;
    const SourceLocation defined = macro ? macro.getLocation() : ready;
    if (ready.isInvalid() ||
        (!sources_.isInSystemHeader(defined) && sources_.isBeforeInTranslationUnit(ready, defined)))
      ready = defined;
    checker.definition = lowering_.span(defined);
    checker.isMacro = macro.isValid();
    std::vector<SourceRange> branches = lowering_.directives_.branchesAround(defined);
    for (const SourceLocation need : expansion.needs)
      llvm::append_range(branches, lowering_.directives_.branchesAround(need));
    const bool isUndefined = macro && macro.isUndefined();
    for (const auto [index, file] : llvm::enumerate(files_)) {
      if (unit_.files[index].isSystem) continue;
      const Span declared{.file = static_cast<uint32_t>(index),
                          .begin = offsetIn(file, ready),
                          .end = isUndefined ? offsetIn(file, macro.getUndefLocation()) : none};
      addScope(checker, declared, branches);
      // What is declared under an #if is also there in every build that compiles one of its uses.
      for (const Checker::Use use : branches.empty() ? ArrayRef<Checker::Use>() : ArrayRef(checker.uses))
        if (const Span place = unit_.functions[use.function].ops[use.op].span; place.file == index)
          addScope(checker, declared,
                   lowering_.directives_.branchesAround(sources_.getComposedLoc(file, place.begin)));
    }
    unit_.checkers.push_back(std::move(checker));
  }

  /// Adds the part of `scope` that lies inside all of `branches`.
  void addScope(Checker& checker, Span scope, ArrayRef<SourceRange> branches) const {
    for (const SourceRange branch : branches) {
      scope.begin = std::max(scope.begin, offsetIn(files_[scope.file], branch.getBegin()));
      scope.end = std::min(scope.end, offsetIn(files_[scope.file], branch.getEnd()));
    }
    if (scope.begin < scope.end && !llvm::is_contained(checker.scopes, scope))
      checker.scopes.push_back(scope);
  }

  /// How much of `file` has been read when `location` is reached; `none` for all of it.
  [[nodiscard]] uint32_t offsetIn(FileID file, SourceLocation location) const {
    if (location.isInvalid() || sources_.isLoadedSourceLocation(location)) return 0;
    for (SourceLocation each = location; each.isValid();
         each = sources_.getIncludeLoc(sources_.getFileID(each)))
      if (sources_.getFileID(each) == file) return sources_.getFileOffset(each);
    return sources_.isBeforeInTranslationUnit(location, sources_.getLocForStartOfFile(file)) ? 0 : none;
  }

  UnitLowering& lowering_;
  Unit& unit_;
  const SourceManager& sources_;
  Preprocessor& preprocessor_;
  /// In the order of the unit's own lists.
  std::vector<FileID> files_;
  std::vector<const FunctionDecl*> functions_;
  llvm::SmallSetVector<const NamespaceDecl*, mostNamespaces> namespaces_;
};

void findCheckers(UnitLowering& lowering) { CheckerSearch(lowering).run(); }

} // namespace cuda_tidy
