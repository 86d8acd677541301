#include "engine/analysis/core/predicates.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace cuda_tidy {

using enum Predicate;

void Predicates::allow(size_t work) {
  chosen_.shrink_and_clear();
  simplified_.shrink_and_clear();
  mostWork_ = work;
}

Predicate Predicates::addTest(TermId term, Traits traits) {
  tests_.push_back({.term = term, .traits = traits});
  return node(tests_.size(), Always, Never);
}

bool Predicates::isOneTestAbove(Predicate predicate, uint32_t level) const {
  const Node top = (*this)[predicate];
  return top.level > level && isConstant(top.ifTrue) && isConstant(top.ifFalse);
}

void Predicates::settle(Predicate predicate) {
  const Node top = (*this)[predicate];
  tests_[top.level - 1].outcome = top.ifTrue == Always;
}

Predicate Predicates::settled(Predicate predicate) const {
  const Node top = (*this)[predicate];
  if (isConstant(predicate) || !tests_[top.level - 1].outcome) return predicate;
  return *tests_[top.level - 1].outcome ? top.ifTrue : top.ifFalse;
}

Predicate Predicates::node(uint32_t level, Predicate ifTrue, Predicate ifFalse) {
  if (ifTrue == ifFalse) return ifTrue;
  const auto [known, isNew] = unique_.try_emplace({level, ifTrue, ifFalse}, Predicate(nodes_.size()));
  if (isNew)
    nodes_.push_back({.test = tests_[level - 1].term,
                      .level = level,
                      .ifTrue = ifTrue,
                      .ifFalse = ifFalse,
                      .traits = static_cast<Traits>(tests_[level - 1].traits | (*this)[ifTrue].traits |
                                                    (*this)[ifFalse].traits)});
  return known->second;
}

Predicate Predicates::side(Predicate predicate, uint32_t level, bool outcome) const {
  const Node top = (*this)[predicate];
  if (top.level != level) return predicate;
  return outcome ? top.ifTrue : top.ifFalse;
}

Predicate Predicates::choose(Predicate condition, Predicate ifTrue, Predicate ifFalse) {
  if (ifTrue == condition) ifTrue = Always;
  if (ifFalse == condition) ifFalse = Never;
  if (condition == Always || ifTrue == ifFalse) return ifTrue;
  if (condition == Never) return ifFalse;
  if (ifTrue == Always && ifFalse == Never) return condition;
  const Key key{static_cast<uint32_t>(condition), ifTrue, ifFalse};
  if (const auto known = chosen_.find(key); known != chosen_.end()) return known->second;
  if (isExhausted()) return Never;
  const uint32_t top = std::max({(*this)[condition].level, (*this)[ifTrue].level, (*this)[ifFalse].level});
  const auto when = [&](bool outcome) {
    return choose(side(condition, top, outcome), side(ifTrue, top, outcome), side(ifFalse, top, outcome));
  };
  const Predicate high = when(true);
  const Predicate result = node(top, high, when(false));
  return chosen_[key] = result;
}

/// Coudert and Madre's "restrict".
Predicate Predicates::given(Predicate predicate, Predicate known) {
  if (isConstant(predicate) || isConstant(known) || isExhausted()) return predicate;
  if (predicate == known) return Always;
  if (const auto found = simplified_.find({predicate, known}); found != simplified_.end())
    return found->second;
  const Node top = (*this)[predicate];
  const Predicate high = side(known, top.level, true);
  const Predicate low = side(known, top.level, false);
  Predicate result = Never;
  if (const Node care = (*this)[known]; care.level > top.level) {
    result = given(predicate, either(care.ifTrue, care.ifFalse));
  } else if (high == Never || low == Never) {
    result = high == Never ? given(top.ifFalse, low) : given(top.ifTrue, high);
  } else {
    const Predicate ifTrue = given(top.ifTrue, high);
    result = node(top.level, ifTrue, given(top.ifFalse, low));
  }
  return simplified_[{predicate, known}] = result;
}

bool Predicates::hasMoreNodesThan(Predicate predicate, size_t count) const {
  llvm::SmallDenseSet<Predicate, 128> seen;
  for (llvm::SmallVector<Predicate, 64> pending{predicate}; !pending.empty() && seen.size() <= count;)
    if (const Predicate next = pending.pop_back_val(); !isConstant(next) && seen.insert(next).second)
      pending.append({(*this)[next].ifTrue, (*this)[next].ifFalse});
  return seen.size() > count;
}

llvm::SmallVector<TermId> Predicates::testsOf(Predicate predicate, uint32_t level) const {
  llvm::SmallSetVector<TermId, 8> tests;
  llvm::SmallDenseSet<Predicate, 16> seen;
  for (llvm::SmallVector<Predicate> pending{predicate}; !pending.empty();) {
    const Predicate next = pending.pop_back_val();
    const Node top = (*this)[next];
    if (top.level <= level || !seen.insert(next).second) continue;
    tests.insert(top.test);
    pending.append({top.ifTrue, top.ifFalse});
  }
  return {tests.begin(), tests.end()};
}

} // namespace cuda_tidy
