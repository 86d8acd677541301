#include "engine/analysis/device/predicates.h"

namespace cuda_tidy::device {
namespace {

using enum Predicate;

constexpr size_t mostSteps = 40'000;

} // namespace

bool Predicates::isExhausted() const { return chosen_.size() + simplified_.size() > mostSteps; }

Predicate Predicates::node(TermId test, Predicate ifTrue, Predicate ifFalse) {
  if (ifTrue == ifFalse) return ifTrue;
  const auto [known, isNew] = unique_.try_emplace({test, ifTrue, ifFalse}, Predicate(nodes_.size()));
  if (isNew) nodes_.push_back({.test = test, .ifTrue = ifTrue, .ifFalse = ifFalse});
  return known->second;
}

Predicate Predicates::side(Predicate predicate, TermId test, bool outcome) const {
  const Node top = (*this)[predicate];
  if (top.test != test) return predicate;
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
  const TermId top = std::max({(*this)[condition].test, (*this)[ifTrue].test, (*this)[ifFalse].test});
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
  const Predicate high = side(known, top.test, true);
  const Predicate low = side(known, top.test, false);
  Predicate result = Never;
  if (const Node care = (*this)[known]; care.test > top.test) {
    result = given(predicate, either(care.ifTrue, care.ifFalse));
  } else if (high == Never || low == Never) {
    result = high == Never ? given(top.ifFalse, low) : given(top.ifTrue, high);
  } else {
    const Predicate ifTrue = given(top.ifTrue, high);
    result = node(top.test, ifTrue, given(top.ifFalse, low));
  }
  return simplified_[{predicate, known}] = result;
}

} // namespace cuda_tidy::device
