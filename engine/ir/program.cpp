#include "engine/ir/program.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace cuda_tidy {
namespace {

/// With more, a signature says nothing about where a call goes.
constexpr size_t mostCandidates = 32;

Symbol definitionKey(const Routine& routine) {
  const Span span = routine.function->span;
  return llvm::xxh3_64bits(routine.facts().files[span.file].path) + span.begin;
}

ptrdiff_t sharedFolders(const LinkedUnit& first, const LinkedUnit& second) {
  const std::string& path = first.facts->files.front().path;
  return std::count(path.begin(), std::ranges::mismatch(path, second.facts->files.front().path).in1, '/');
}

} // namespace

Location Routine::location(Span span) const {
  if (!span) return {};
  return {.file = facts().files[span.file].path, .begin = span.begin, .end = span.end};
}

Program::Program(std::vector<LinkedUnit> units, const llvm::StringSet<>& reportedFiles, ModelFinder modelOf)
    : units_(std::move(units)), links_(units_.size()) {
  llvm::StringSet<> executables;
  for (const auto [unit, links] : llvm::zip(units_, links_)) {
    links.firstRoutine = routines_.size();
    llvm::SmallVector<bool> isReported;
    for (const SourceFile& file : unit.facts->files) isReported.push_back(reportedFiles.contains(file.path));
    for (const Function& function : unit.facts->functions) {
      links.hasMain |= function.isMain();
      routines_.push_back({.function = &function,
                           .unit = &unit,
                           .id = static_cast<uint32_t>(routines_.size()),
                           .isReported = unit.isRequested && isReported[function.span.file]});
    }
    if (links.hasMain && !unit.target.empty()) executables.insert(unit.target);
    for (const Global& global : unit.facts->globals)
      if (global.symbol != 0 && !unit.isDeviceView) globals_[global.symbol].emplace_back(&unit, &global);
  }
  for (const auto [unit, links] : llvm::zip(units_, links_))
    links.isInExecutable = executables.contains(unit.target);
  for (auto& [symbol, mentions] : globals_)
    std::ranges::stable_partition(mentions, [](const auto& mention) { return mention.second->isDefinition; });
  resolveCallees(modelOf);
  for (const Routine& routine : routines_)
    if (!routine.function->isCommonPart) findCallers(routine);

  llvm::DenseSet<Symbol> instantiated;
  for (const Routine& routine : routines_)
    if (!routine.function->isPattern && !routine.unit->isDeviceView)
      instantiated.insert(definitionKey(routine));
  for (const Routine& routine : routines_) {
    const Function& function = *routine.function;
    if (routine.isReported && function.side != Side::Host && !routine.unit->hasDeviceView)
      deviceCode_.push_back(&routine);
    if (routine.unit->isDeviceView || !function.runsOnHost()) continue;
    if (function.isPattern && instantiated.contains(definitionKey(routine))) continue;
    if (routine.isReported) (function.isCommonPart ? commonParts_ : hostCode_).push_back(&routine);
    if (function.isCommonPart) continue;
    if (function.isVirtual || !routine.references.empty())
      bySignature_[function.signature].push_back(&routine);
    if (!routine.callers.empty() || !routine.references.empty())
      usedDefinitions_.insert(definitionKey(routine));
  }
}

bool Program::canLink(const LinkedUnit& from, const LinkedUnit& to) const {
  if (&from == &to) return true;
  if (from.isDeviceView || to.isDeviceView || (linksOf(from).hasMain && linksOf(to).hasMain)) return false;
  return from.target == to.target || !linksOf(from).isInExecutable || !linksOf(to).isInExecutable;
}

/// The candidate in the same unit, else in the same target, else in the nearest folder. Null for a tie.
template <class Candidate>
const Candidate* Program::nearest(const LinkedUnit& from, llvm::ArrayRef<Candidate> candidates) const {
  const Candidate* best = nullptr;
  std::tuple<bool, bool, ptrdiff_t> bestRank{false, false, -1};
  for (const Candidate& candidate : candidates) {
    const LinkedUnit& to = *candidate.first;
    if (!canLink(from, to)) continue;
    const std::tuple rank{&from == &to, from.target == to.target, sharedFolders(from, to)};
    if (rank > bestRank) best = &candidate;
    // One file built with two sets of flags is no rival of itself.
    else if (rank == bestRank && best &&
             best->first->facts->files.front().path != to.facts->files.front().path)
      best = nullptr;
    bestRank = std::max(bestRank, rank);
  }
  return best;
}

void Program::resolveCallees(ModelFinder modelOf) {
  using Definition = std::pair<const LinkedUnit*, const Routine*>;
  llvm::DenseMap<Symbol, llvm::SmallVector<Definition, 1>> exported;
  for (const Routine& routine : routines_)
    if (routine.function->symbol != 0)
      exported[routine.function->symbol].emplace_back(routine.unit, &routine);
  for (const auto [unit, links] : llvm::zip(units_, links_)) {
    for (const Callee& callee : unit.facts->callees) {
      const Routine* definition = nullptr;
      if (callee.definition != none) {
        definition = &routines_[links.firstRoutine + callee.definition];
      } else if (const auto others = exported.find(callee.symbol); others != exported.end()) {
        if (const auto* found = nearest<Definition>(unit, others->second)) definition = found->second;
      }
      links.models.push_back(modelOf(callee));
      links.definitions.push_back(definition);
    }
  }
}

void Program::findCallers(const Routine& routine) {
  const Function& function = *routine.function;
  const Links& links = linksOf(*routine.unit);
  forEachOp(routine, [&](Site site, const Op& op) {
    const bool isCall = op.kind == OpKind::Call || op.kind == OpKind::Launch;
    const bool isDispatched = isCall && function.callOf(op).signature != 0;
    if (isDispatched && function.runsOnHost() && !routine.unit->isDeviceView)
      indirectCalls_[function.callOf(op).signature].push_back(site);
    for (const auto [position, operand] : llvm::enumerate(function.operandsOf(op))) {
      const Op& source = function.ops[operand];
      if (source.kind != OpKind::Function || !links.definitions[source.number]) continue;
      Routine& named = routines_[links.definitions[source.number]->id];
      if (!isCall || position != 0)
        named.references.push_back(site);
      else if (!isDispatched)
        named.callers.push_back(site);
    }
  });
}

Target Program::target(const Routine& from, uint32_t callee) const {
  const Links& links = linksOf(*from.unit);
  return {.callee = &from.facts().callees[callee],
          .model = links.models[callee],
          .routine = links.definitions[callee]};
}

Target Program::target(Site call) const {
  const Op& named = call.function().operand(call.get(), 0);
  Target result = named.kind == OpKind::Function ? target(*call.routine, named.number) : Target();
  const Symbol signature = call.function().callOf(call.get()).signature;
  if (signature == 0) return result;
  result.routine = nullptr;
  const auto matches = bySignature_.find(signature);
  if (matches == bySignature_.end()) return result;
  for (const Routine* candidate : matches->second) {
    if (canLink(*call.routine->unit, *candidate->unit)) result.candidates.push_back(candidate);
    if (result.candidates.size() <= mostCandidates) continue;
    result.candidates.clear();
    break;
  }
  return result;
}

const Model* Program::modelAt(Site site) const {
  if (site.get().kind != OpKind::Call) return nullptr;
  const Op& named = site.function().operand(site.get(), 0);
  return named.kind == OpKind::Function ? linksOf(*site.routine->unit).models[named.number] : nullptr;
}

std::vector<Site> Program::indirectCallers(const Routine& routine) const {
  std::vector<Site> sites;
  const auto matches = indirectCalls_.find(routine.function->signature);
  if (matches == indirectCalls_.end() || (!routine.function->isVirtual && routine.references.empty()))
    return sites;
  llvm::copy_if(matches->second, std::back_inserter(sites),
                [&](Site site) { return canLink(*site.routine->unit, *routine.unit); });
  return sites;
}

std::vector<Site> Program::onlyCandidateCalls(const Routine& routine) const {
  if (!routine.function->isVirtual && routine.references.empty()) return {};
  const auto rivals = bySignature_.find(routine.function->signature);
  if (rivals == bySignature_.end() || rivals->second.size() > mostCandidates) return {};
  std::vector<Site> calls = indirectCallers(routine);
  std::erase_if(calls, [&](Site call) { return target(call).candidates.size() != 1; });
  return calls;
}

bool Program::hasUsedTwin(const Routine& routine) const {
  return usedDefinitions_.contains(definitionKey(routine));
}

const Routine& Program::asDeviceSees(const Routine* kernel) const {
  if (!kernel->unit->hasDeviceView) return *kernel;
  const LinkedUnit& view = *std::next(kernel->unit);
  const std::vector<Function>& functions = view.facts->functions;
  const auto twin = std::ranges::find(functions, kernel->function->instance, &Function::instance);
  return twin == functions.end() ? *kernel
                                 : routines_[linksOf(view).firstRoutine + (twin - functions.begin())];
}

const Routine* Program::initializerOf(const LinkedUnit& unit) const {
  return unit.facts->initializer == none ? nullptr
                                         : &routines_[linksOf(unit).firstRoutine + unit.facts->initializer];
}

std::pair<const LinkedUnit*, const Global*> Program::definitionOf(const Routine& from,
                                                                  uint32_t global) const {
  using Mention = std::pair<const LinkedUnit*, const Global*>;
  const Mention own{from.unit, &from.facts().globals[global]};
  const auto mentions = globals_.find(own.second->symbol);
  if (own.second->isDefinition || mentions == globals_.end()) return own;
  const llvm::ArrayRef<Mention> definitions =
      llvm::ArrayRef(mentions->second).take_while([](const Mention& each) {
        return each.second->isDefinition;
      });
  if (const auto* found = nearest<Mention>(*from.unit, definitions)) return *found;
  // An inline variable, or one whose definition is not here: the first mention stands for it.
  const auto* first =
      llvm::find_if(mentions->second, [&](const Mention& each) { return canLink(*from.unit, *each.first); });
  return first == mentions->second.end() ? own : *first;
}

} // namespace cuda_tidy
