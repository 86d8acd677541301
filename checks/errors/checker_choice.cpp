#include "checks/errors/checker_choice.h"

#include "engine/analysis/status/status_flow.h"
#include "engine/edits/new_checker.h"
#include "engine/models/models.h"
#include "engine/support/path.h"
#include "engine/support/sources.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

using Reaction = Checker::Reaction;

bool carriesOn(const Checker& checker) {
  return checker.reaction == Reaction::Reports && !checker.mayStop && !checker.mayThrow;
}

/// Whether each of the checker's labels stands below the site, so that a jump there neither repeats nor skips
/// back over code.
bool jumpsForward(const Checker& checker, Site site, const EditableFile& file) {
  const size_t end = file.tokenAt(site.function().extent.end);
  return llvm::all_of(checker.labels, [&](const std::string& label) {
    for (size_t token = file.tokenAt(site.get().span.end); token < end; ++token)
      if (file.word(token) == label && file.word(token + 1) == ":") return true;
    return false;
  });
}

bool isBearable(const Checker& checker, const Surroundings& around, bool isUsedHere) {
  if (around.isTeardown) return carriesOn(checker);
  const bool jumps = checker.reaction == Reaction::Returns || checker.reaction == Reaction::Unknown;
  if (around.isParallel) return !jumps && !checker.mayThrow;
  return !checker.mayThrow || !(around.isNoexcept || (around.forbidsThrow && !isUsedHere));
}

uint32_t indexInUnit(const Routine& routine) { return routine.function - routine.facts().functions.data(); }

} // namespace

const EditableFile& CheckerChoice::fileAt(Sources& sources, const std::string& path) {
  return files_.try_emplace(path, path, sources.read(path).value_or("")).first->second;
}

// NOLINTNEXTLINE(misc-no-recursion): each file is visited once
bool CheckerChoice::includes(Sources& sources, const Unit& unit, const std::string& from, uint32_t before,
                             const std::string& header, llvm::StringSet<>& seen) {
  if (from == header) return true;
  if (!seen.insert(from).second) return false;
  for (const Directive& directive : fileAt(sources, from).directives()) {
    if (directive.name != "include" || directive.begin >= before) continue;
    std::string path = canonicalPath(directive.operand, llvm::sys::path::parent_path(from));
    if (!sources.read(path)) {
      const auto named = llvm::find_if(unit.files, [&](const SourceFile& file) {
        return file.path.ends_with(("/" + directive.operand).str());
      });
      if (named == unit.files.end() || (named->isSystem && named->path != header)) continue;
      path = named->path;
    }
    if (includes(sources, unit, path, none, header, seen)) return true;
  }
  return false;
}

bool CheckerChoice::isInScope(Sources& sources, const Checker& checker, Site site) {
  const Unit& unit = site.routine->facts();
  const Span place = site.get().span;
  const auto covers = [&](Span scope) {
    return scope.file == place.file && scope.begin <= place.begin && place.end <= scope.end;
  };
  if (llvm::none_of(checker.scopes, covers) ||
      std::ranges::binary_search(checker.misfits, indexInUnit(*site.routine)))
    return false;
  // A header cannot count on what one of its includers happens to have defined, unless it does so already.
  const auto isInSameFile = [&](Checker::Use use) {
    return unit.functions[use.function].ops[use.op].span.file == place.file;
  };
  llvm::StringSet<> seen;
  return place.file == 0 || llvm::any_of(checker.uses, isInSameFile) ||
         includes(sources, unit, unit.files[place.file].path, place.begin,
                  unit.files[checker.definition.file].path, seen);
}

bool CheckerChoice::isKnownToReact(const Checker& checker, Site site) {
  auto& flow = analyses_.get<StatusFlow>();
  if (checker.reaction == Reaction::Unknown)
    return llvm::any_of(checker.uses, [&](Checker::Use use) {
      return use.function == indexInUnit(*site.routine) && use.op < site.op &&
             flow.useOf({site.routine, use.op}).isUsed();
    });
  if (checker.reaction != Reaction::Delegates) return true;
  for (const Routine& routine : analyses_.program().routines()) {
    if (checker.delegate == 0 || routine.function->symbol != checker.delegate) continue;
    return llvm::any_of(llvm::seq(routine.function->parameterCount), [&](uint32_t parameter) {
      return routine.function->variables[parameter].type.kind == ScalarType::Status &&
             flow.useOfParameter(routine, parameter).isRead;
    });
  }
  return !checker.uses.empty() || site.routine->facts().files[checker.definition.file].isSystem;
}

std::optional<ChosenChecker> CheckerChoice::choose(const CheckContext& context, Site site, uint8_t status,
                                                   llvm::ArrayRef<llvm::StringRef> argument) {
  const EditableFile& file = fileAt(context.sources, site.location().file);
  const Surroundings around = analyses_.get<SurroundingsFinder>().of(site, file);
  const NewChecker fallback{.status = status, .reaction = reactionFor(site, status, around, file)};
  const Checker* best = nullptr;
  std::tuple<bool, bool, bool, size_t, bool, bool, bool> bestRank;
  for (const Checker& checker : site.routine->facts().checkers) {
    const bool isWrapper = checker.form == Checker::Form::Wrapper;
    const bool isNamed = llvm::is_contained(context.options.checkers, checker.name);
    if (checker.status != status || (!isWrapper && !argument.empty())) continue;
    const bool isUsedHere = llvm::is_contained(
        llvm::map_range(checker.uses, std::mem_fn(&Checker::Use::function)), indexInUnit(*site.routine));
    if (!isBearable(checker, around, isUsedHere) || !jumpsForward(checker, site, file) ||
        llvm::any_of(checker.locals,
                     [&](llvm::StringRef local) { return llvm::is_contained(argument, local); }) ||
        checker.name == site.function().name || !isInScope(context.sources, checker, site) ||
        !((isNamed && checker.reaction == Reaction::Delegates) || isKnownToReact(checker, site)))
      continue;
    // What an earlier fix added for a destructor is no habit of the project's.
    if (checker.reaction == Reaction::Reports && fallback.reaction != NewChecker::Reaction::Warn &&
        llvm::is_contained(checker.locals, NewChecker::variable))
      continue;
    const bool suits = checker.reaction != Reaction::Reports;
    const bool isMadeForLaunches =
        !isWrapper && (!checker.uses.empty() || checker.form == Checker::Form::LastError);
    const std::tuple rank{isNamed,
                          suits,
                          isMadeForLaunches || (isUsedHere && !argument.empty()),
                          checker.uses.size(),
                          checker.reaction == Reaction::Stops,
                          isWrapper,
                          checker.isMacro};
    if (best && rank <= bestRank) continue;
    best = &checker;
    bestRank = rank;
  }
  if (!best) return define(file, fallback);
  return ChosenChecker{
      .name = best->name, .form = best->form, .reaction = best->reaction, .carriesOn = carriesOn(*best)};
}

NewChecker::Reaction CheckerChoice::reactionFor(Site site, uint8_t status, const Surroundings& around,
                                                const EditableFile& file) {
  using enum NewChecker::Reaction;
  if (around.isTeardown) return Warn;
  if (around.isInProgram) return Exit;
  if (around.isParallel) return Warn;
  if (site.function().resultStatus == status) {
    // A new return would leak what the function allocates.
    const auto [first, isNew] = firstAllocations_.try_emplace(site.routine, none);
    if (isNew)
      forEachOp(*site.routine, [&, &first = first->second](Site each, const Op& op) {
        const Model* model = analyses_.program().modelAt(each);
        if (op.kind == OpKind::New || (model && model->effect == Effect::Allocate))
          first = std::min(first, each.op);
      });
    return first->second < site.op ? Warn : Return;
  }
  const bool servesC = file.path().ends_with(".h") && file.text().contains("__cplusplus");
  return around.forbidsThrow || servesC ? Warn : Throw;
}

const llvm::StringSet<>& CheckerChoice::namesTakenIn(const std::string& path) {
  if (takenNames_.empty())
    for (const LinkedUnit& unit : analyses_.program().units())
      for (const SourceFile& file : unit.facts->files)
        if (!file.isSystem) takenNames_[file.path].insert_range(unit.facts->takenNames);
  return takenNames_[path];
}

std::optional<ChosenChecker> CheckerChoice::define(const EditableFile& file, const NewChecker& checker) {
  for (const std::string& name : checker.names()) {
    // A definition for another configuration takes the name too.
    const auto isNamed = [&](const Directive& directive) { return directive.operand == name; };
    if (!namesTakenIn(file.path()).contains(name) && llvm::none_of(file.directives(), isNamed))
      return ChosenChecker{.name = name,
                           .reaction = checker.reaction == NewChecker::Reaction::Return ? Reaction::Returns
                                                                                        : Reaction::Stops,
                           .carriesOn = checker.reaction == NewChecker::Reaction::Warn,
                           .definition = checker.definition(file, name)};
  }
  return std::nullopt;
}

} // namespace cuda_tidy
