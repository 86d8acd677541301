#include "engine/analysis/host/ownership.h"

#include "engine/analysis/status/failure_paths.h"
#include "engine/analysis/status/status_flow.h"

namespace cuda_tidy::host {

using enum Predicate;

void Ownership::acquire(TermId root, TermId status) {
  indexes_[root] = allocations_.size();
  allocations_.push_back(
      {.root = root, .status = status, .path = run_.cursor.callPath(), .isOwned = run_.reach()});
  if (status != undefined) lastError_ = run_.terms.derived(0, {lastError_, status}, run_.terms[status].type);
  ++changes_;
}

void Ownership::release(TermId root, Predicate paths) {
  ++changes_;
  if (const auto index = indexes_.find(root); index != indexes_.end())
    allocations_[index->second].isOwned = run_.predicates.without(allocations_[index->second].isOwned, paths);
}

void Ownership::releaseAll() {
  for (Allocation& allocation : allocations_) run_.exclude(allocation.isOwned);
}

llvm::SmallVector<TermId> Ownership::reachableFrom(llvm::ArrayRef<TermId> pointers) {
  llvm::SmallSetVector<TermId, 8> found;
  for (const TermId pointer : pointers)
    if (const Term term = run_.terms[pointer];
        term.type == pointerType || term.has(PointsToObject) || run_.objects.find(pointer))
      found.insert_range(run_.terms.rootsOf(pointer));
  for (size_t next = 0; next < found.size(); ++next)
    found.insert_range(run_.memory.everPointedTo(found[next]));
  run_.budget.spend(found.size() / 4);
  return {found.begin(), found.end()};
}

void Ownership::handOver(llvm::ArrayRef<TermId> pointers) {
  if (allocations_.empty()) return;
  for (const TermId root : reachableFrom(pointers))
    if (const auto index = indexes_.find(root); index != indexes_.end())
      run_.exclude(allocations_[index->second].isOwned);
}

void Ownership::handOverContents(TermId holder) {
  if (allocations_.empty()) return;
  for (const TermId root : run_.terms.rootsOf(holder)) handOver(run_.memory.everPointedTo(root));
}

void Ownership::endFrame(const Frame& frame) {
  for (const TermId variable : frame.variables)
    if (!run_.memory.pointerCells(variable).empty()) endedVariables_.insert(variable);
}

llvm::MutableArrayRef<Ownership::Allocation> Ownership::madeInFrame() {
  const auto first =
      std::ranges::lower_bound(allocations_, run_.cursor.frame->firstTerm, {}, &Allocation::root);
  return llvm::MutableArrayRef(allocations_).drop_front(first - allocations_.begin());
}

void Ownership::findLeaksOnReturn(TermId result) {
  const Frame& frame = *run_.cursor.frame;
  findLeaks(
      {.values = result, .keeps = [&](TermId root) { return !llvm::is_contained(frame.variables, root); }},
      madeInFrame());
}

/// Plain pointers are lost. Objects may have destructors, so what they lead to is kept.
void Ownership::findLeaksOnThrow() {
  if (run_.predicates.overlap(run_.reach(), run_.failed)) return;
  const Frame& frame = *run_.cursor.frame;
  const auto keeps = [&](TermId root) {
    const auto variable = llvm::find(frame.variables, root);
    return variable == frame.variables.end() ||
           frame.function.variables[variable - frame.variables.begin()].type != pointerType ||
           !run_.memory.everHeldBy(root).empty();
  };
  findLeaks({.keeps = keeps}, madeInFrame());
}

void Ownership::findLeaksOnRepeat(BlockId header, llvm::ArrayRef<TermId> carried) {
  findLeaks({.values = carried, .assignedBefore = run_.cursor.frame->function.blocks[header].begin},
            madeInFrame());
}

void Ownership::findLeaksOnOverwrite(TermId oldPointer) {
  for (const TermId root : run_.terms.rootsOf(oldPointer))
    if (root >= run_.cursor.frame->firstTerm && isAllocation(root))
      findLeaks({.assignedBefore = run_.cursor.frame->op}, allocations_[indexes_.lookup(root)]);
}

bool Ownership::isHeldByValue(TermId root, OpId before) {
  const Frame& frame = *run_.cursor.frame;
  const BlockId block = frame.function.blockOf(frame.op);
  run_.budget.spend(before / 16);
  llvm::SmallDenseSet<int64_t> replaced;
  for (OpId id = before; id-- > 0;) {
    const Op& op = frame.function.ops[id];
    if ((op.kind != OpKind::Assign && op.kind != OpKind::Phi) || replaced.contains(op.number)) continue;
    if (run_.terms[frame.values[id]].has(PointsToObject) &&
        llvm::is_contained(run_.terms.rootsOf(frame.values[id]), root))
      return true;
    if (frame.flow.dominates(frame.function.blockOf(id), block)) replaced.insert(op.number);
  }
  return false;
}

bool Ownership::isHeld(TermId root, const Holders& holders) {
  const auto pointsToIt = [&](TermId value) { return llvm::is_contained(run_.terms.rootsOf(value), root); };
  const auto holdsIt = [&](TermId holder) {
    const Object* object = run_.objects.find(holder);
    if (endedVariables_.contains(holder) || (holders.keeps && !holders.keeps(holder)) ||
        (object && run_.predicates.implies(run_.reach(), object->freed)))
      return false;
    return llvm::any_of(run_.memory.pointerCells(holder),
                        [&](TermId cell) { return pointsToIt(run_.load(cell)); });
  };
  return llvm::any_of(holders.values, pointsToIt) || llvm::any_of(run_.memory.everHeldBy(root), holdsIt) ||
         isHeldByValue(root, holders.assignedBefore);
}

/// An allocation whose status does not decide the path counts as made, unless another path frees it.
bool Ownership::wasMade(const Allocation& allocation) {
  if (allocation.status == undefined ||
      !run_.predicates.overlap(run_.reach(), run_.terms.isNonzero(allocation.status)))
    return true;
  return !run_.objects[allocation.root].wasFreed && !run_.terms.mentions(run_.reach(), allocation.status);
}

/// Whether the callers turn the failure that this function is returning into the end of the program.
bool Ownership::failureEndsProgram() {
  for (const Frame* caller = run_.cursor.frame->caller; caller; caller = caller->caller) {
    const StatusUse use = run_.analyses.get<StatusFlow>().useOf({&caller->routine, caller->op});
    if (use.isFatal || (caller->function.isMain() && (use.isReturned || caller->loopDepth == 0))) return true;
    if (!use.isReturned && caller->loopDepth != 0) return false;
  }
  return false;
}

void Ownership::findLeaks(const Holders& holders, llvm::MutableArrayRef<Allocation> candidates) {
  run_.budget.spend(candidates.size() / 16);
  const Site here = run_.here();
  for (Allocation& allocation : candidates) {
    if (!run_.predicates.implies(run_.reach(), allocation.isOwned) || isHeld(allocation.root, holders) ||
        !wasMade(allocation))
      continue;
    run_.exclude(allocation.isOwned);
    const bool isFailing =
        here.get().kind == OpKind::Return && (run_.predicates.implies(run_.reach(), run_.failed) ||
                                              FailurePaths::looksLikeFailure(here.function(), here.get()));
    if (!isFailing || !failureEndsProgram())
      run_.events.leaks.push_back(
          {.path = allocation.path, .family = run_.objects[allocation.root].family, .lost = here});
  }
}

} // namespace cuda_tidy::host
