#include "engine/analysis/core/ranges.h"

#include <llvm/IR/ConstantRange.h>

namespace cuda_tidy {
namespace {

using llvm::ConstantRange;

/// Terms share parts, so one can hold far more paths than parts.
constexpr int mostVisits = 64;

ConstantRange setOf(Range range) {
  return ConstantRange::getNonEmpty(llvm::APInt(64, range.low), llvm::APInt(64, range.high) + 1);
}

ConstantRange combine(Operator operation, const ConstantRange& a, const ConstantRange& b) {
  switch (operation) {
  case Operator::Add: return a.sadd_sat(b);
  case Operator::Subtract: return a.ssub_sat(b);
  case Operator::Multiply: return a.smul_sat(b);
  case Operator::Divide: return a.sdiv(b);
  case Operator::Remainder: return a.srem(b);
  case Operator::ShiftLeft: return a.sshl_sat(b);
  case Operator::ShiftRight: return a.ashr(b);
  case Operator::And: return a.binaryAnd(b);
  case Operator::Or: return a.binaryOr(b);
  case Operator::Xor: return a.binaryXor(b);
  case Operator::Minimum: return a.smin(b);
  case Operator::Maximum: return a.smax(b);
  default: return setOf({0, 1});
  }
}

ConstantRange valuesOf(Terms& terms, TermId value, Predicate known, int& visits) {
  const Term term = terms[value];
  if (term.kind == TermKind::Constant) return setOf({term.number, term.number});
  ConstantRange tested = setOf(terms.testedRange(value, known));
  if (++visits > mostVisits) return tested;
  ConstantRange computed = tested;
  if (term.kind == TermKind::Convert) {
    computed = valuesOf(terms, term.a, known, visits);
  } else if (term.kind == TermKind::Binary) {
    const ConstantRange left = valuesOf(terms, term.a, known, visits);
    computed = combine(term.operation, left, valuesOf(terms, term.b, known, visits));
  } else if (term.kind == TermKind::Select) {
    computed = ConstantRange::getEmpty(64);
    for (const auto [each, when] : terms.alternatives(value, known))
      computed = computed.unionWith(valuesOf(terms, each, when, visits), ConstantRange::Signed);
  }
  const ConstantRange both = computed.intersectWith(tested, ConstantRange::Signed);
  return both.isEmptySet() ? tested : both;
}

} // namespace

Range rangeOf(Terms& terms, TermId value, Predicate known) {
  int visits = 0;
  const ConstantRange values = valuesOf(terms, value, known, visits);
  return {values.getSignedMin().getSExtValue(), values.getSignedMax().getSExtValue()};
}

} // namespace cuda_tidy
