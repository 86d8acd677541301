#include "engine/analysis/lost_code.h"

namespace cuda_tidy {
namespace {

using Edges = std::vector<llvm::SmallVector<uint32_t, 2>>;

/// Marks all that the edges lead to from a marked routine.
void spread(std::vector<bool>& marks, const Edges& edges) {
  std::vector<uint32_t> pending;
  for (uint32_t id = 0; id < marks.size(); ++id)
    if (marks[id]) pending.push_back(id);
  while (!pending.empty()) {
    const uint32_t next = pending.back();
    pending.pop_back();
    for (const uint32_t other : edges[next]) {
      if (!marks[other]) pending.push_back(other);
      marks[other] = true;
    }
  }
}

} // namespace

LostCode::LostCode(Analyses& analyses) : program_(analyses.program()) {
  for (const LinkedUnit& unit : program_.units())
    if (!unit.facts->problems.empty()) units_.push_back(&unit);
  if (units_.empty()) return;
  const std::vector<Routine>& routines = program_.routines();
  Edges callers(routines.size());
  Edges callees(routines.size());
  for (const Routine& routine : routines) {
    isAbove_.push_back(routine.function->hasLostCode);
    isAfter_.push_back(routine.function->hasLostCode || mayCall(routine));
    for (const Site use : llvm::concat<const Site>(routine.callers, routine.references)) {
      if (use.get().kind != OpKind::Launch) callers[routine.id].push_back(use.routine->id);
      callees[use.routine->id].push_back(routine.id);
    }
  }
  spread(isAbove_, callers);
  // A helper that was lost may have worked out what its caller passes on.
  for (const Routine& routine : routines) isAfter_[routine.id] = isAfter_[routine.id] || isAbove_[routine.id];
  spread(isAfter_, callees);
}

bool LostCode::mayName(const LinkedUnit& unit, Symbol word) const {
  return unit.facts->lost.reachesEnd || llvm::any_of(units_, [&](const LinkedUnit* other) {
           return program_.canLink(unit, *other) &&
                  std::ranges::binary_search(other->facts->lost.words, word);
         });
}

bool LostCode::mayCall(const Routine& routine) const {
  const Function& function = *routine.function;
  if (units_.empty() || function.isMain()) return false;
  // A macro that is missing can hide a name. Nothing else explains a function that no one can call.
  const bool isUnexplained =
      routine.callers.empty() && routine.references.empty() &&
      (function.symbol == 0 || function.side == Side::Kernel || program_.isInExecutable(*routine.unit));
  return (isUnexplained && routine.facts().lost.hasHostCode) ||
         mayName(*routine.unit, wordFor(function.name));
}

bool LostCode::mayPrecede(const Routine& routine) { return !units_.empty() && isAfter_[routine.id]; }

bool LostCode::liesBelow(const Routine& routine) { return !units_.empty() && isAbove_[routine.id]; }

} // namespace cuda_tidy
