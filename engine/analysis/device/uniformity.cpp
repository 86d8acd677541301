#include "engine/analysis/device/uniformity.h"

namespace cuda_tidy::device {

Dependence& Dependence::operator|=(const Dependence& other) {
  spread = std::max(spread, other.spread);
  hasData |= other.hasData;
  inputs |= other.inputs;
  loops |= other.loops;
  return *this;
}

Uniformity::Uniformity(const Trace& trace) : trace_(trace), terms_(trace.terms.size()) {
  // Loops make terms depend on later ones. Each pass only adds, so this ends.
  for (bool changed = true; std::exchange(changed, false);) {
    predicates_.clear();
    for (TermId id = 1; id < terms_.size(); ++id) {
      Dependence next = derive(id);
      next |= terms_[id];
      changed |= std::exchange(terms_[id], next) != next && !trace.loops.empty();
    }
  }
  predicates_.clear();
}

Dependence Uniformity::derive(TermId id) {
  const Term term = trace_.terms[id];
  Dependence result = terms_[term.a];
  result |= terms_[term.b];
  const bool varies = result.spread == Spread::Varying;
  switch (term.kind) {
  case TermKind::Unknown:
  case TermKind::OneOf:
  case TermKind::Object: return {.spread = Spread::Unknown};
  case TermKind::Builtin: {
    const auto variable = static_cast<BuiltinVariable>(term.number / 3);
    if (variable == BuiltinVariable::BlockDim) return {};
    if (variable != BuiltinVariable::ThreadIdx) return {.inputs = bitOf(id)};
    usesAxis_[term.number] = true;
    return {.spread = Spread::Varying};
  }
  case TermKind::Rank: return {.spread = Spread::Varying};
  case TermKind::Variable: return {.inputs = term.has(PointsToShared) ? 0 : bitOf(id)};
  case TermKind::External:
  case TermKind::Input: return {.inputs = bitOf(id)};
  case TermKind::Vote:
    // It is evaluated for every lane, which the data of lanes that are elsewhere does not allow.
    if (result.hasData) result.spread = Spread::Unknown;
    return result;
  case TermKind::Ticket: return {.spread = Spread::Varying, .hasData = true};
  case TermKind::Load:
    // Each field of an argument is an input of its own.
    if (result.spread == Spread::Uniform) result.inputs = bitOf(term.a);
    result.hasData = varies;
    return result;
  case TermKind::Derived:
    // Arithmetic on the thread's index that is not modelled may well give all threads one value.
    if (varies && !result.hasData) result.spread = Spread::Unknown;
    return result;
  case TermKind::Binary:
    // So may a division by an input, which is often the width of a row of threads.
    if (varies && terms_[term.b].inputs != 0 &&
        llvm::is_contained({Operator::Divide, Operator::Remainder, Operator::ShiftRight}, term.operation))
      result.spread = Spread::Unknown;
    return result;
  case TermKind::Select: return result |= of(Predicate(term.number));
  case TermKind::Carried: result.loops |= bitOf(term.number); return result;
  case TermKind::Final:
    result |= of(trace_.loops[term.number].repeats);
    if (result.spread != Spread::Uniform || !trace_.loops[term.number].isExact)
      return {.spread = Spread::Unknown};
    return {.inputs = bitOf(id)};
  default: return result;
  }
}

Dependence Uniformity::of(Predicate predicate) {
  if (Predicates::isConstant(predicate)) return {};
  if (const auto known = predicates_.find(predicate); known != predicates_.end()) return known->second;
  const Predicates::Node node = trace_.terms.predicates[predicate];
  Dependence result = terms_[node.test];
  result |= of(node.ifTrue);
  result |= of(node.ifFalse);
  return predicates_[predicate] = result;
}

llvm::SmallVector<TermId> Uniformity::varyingTests(Predicate predicate) const {
  llvm::SmallVector<TermId> tests = trace_.terms.predicates.testsOf(predicate);
  llvm::erase_if(tests, [&](TermId test) { return terms_[test].spread != Spread::Varying; });
  return tests;
}

} // namespace cuda_tidy::device
