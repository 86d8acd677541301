// Turns terms into predicates, and settles choices.

#include "engine/analysis/core/terms.h"

#include "engine/ir/arithmetic.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/ConstantRange.h>

namespace cuda_tidy {
namespace {

using enum Predicate;

/// Choices that lie deeper are left as they are.
constexpr int deepestChoice = 4;
constexpr size_t mostAlternatives = 16;
/// Further comparisons of one value are not related to each other.
constexpr size_t mostComparisons = 12;
constexpr size_t mostNewNodes = 64;
/// Each alternative that is no constant adds a test above the choice's own, and can double a diagram.
constexpr size_t mostOpenAlternatives = 2;

llvm::ConstantRange setOf(Range range, bool isInside = true) {
  const auto set =
      llvm::ConstantRange::getNonEmpty(llvm::APInt(64, range.low), llvm::APInt(64, range.high) + 1);
  return isInside ? set : set.inverse();
}

} // namespace

Predicate Terms::isNonzero(TermId value) {
  if (const std::optional<int64_t> known = constantOf(value)) return *known != 0 ? Always : Never;
  if (value == undefined) value = unknown();
  if (const auto known = conditions_.find(value); known != conditions_.end())
    return predicates.settled(known->second);
  const Predicate condition = conditionOf(value);
  if (!predicates.isExhausted()) conditions_[value] = condition;
  return condition;
}

Predicate Terms::isNonzeroWithin(TermId value, Predicate known) {
  const Predicate holds = isNonzero(value);
  if (Predicates::isConstant(holds) || predicates.isOneTestAbove(holds, 0)) return holds;
  const size_t before = predicates.nodeCount();
  const Predicate holding = predicates.both(known, holds);
  if (holding == known || holding == Never || predicates.nodeCount() - before <= mostNewNodes) return holds;
  return conditions_[value] = bareTest(value);
}

Predicate Terms::bareTest(TermId value) {
  Predicate& test = bareTests_[value];
  if (test == Never) test = predicates.addTest(value, terms_[value].traits & sourceTraits);
  return predicates.settled(test);
}

Predicate Terms::distribute(TermId whole, TermId choice, llvm::function_ref<TermId(TermId)> test) {
  llvm::SmallDenseSet<TermId, 8> seen;
  size_t open = 0;
  for (llvm::SmallVector<TermId> pending{choice}; !pending.empty();) {
    const TermId next = pending.pop_back_val();
    if (!seen.insert(next).second) continue;
    if (seen.size() > 4 * mostAlternatives) return bareTest(whole);
    if (terms_[next].kind == TermKind::Select)
      pending.append({terms_[next].a, terms_[next].b});
    else if (const TermId tested = test(next);
             !constantOf(tested) && !conditions_.contains(tested) && !terms_[tested].has(PointsToObject))
      ++open;
  }
  llvm::SmallDenseMap<TermId, Predicate, 8> known;
  const std::function<Predicate(TermId)> conditionFor = [&](TermId value) {
    const Term term = terms_[value];
    if (term.kind != TermKind::Select)
      return open <= mostOpenAlternatives || constantOf(test(value)) ? isNonzero(test(value))
                                                                     : bareTest(whole);
    if (known.contains(value)) return known.lookup(value);
    const Predicate ifTrue = conditionFor(term.a);
    const Predicate holds = predicates.choose(Predicate(term.number), ifTrue, conditionFor(term.b));
    return known[value] = holds;
  };
  return conditionFor(choice);
}

Predicate Terms::isLess(TermId left, TermId right) {
  return isNonzero(binary(Operator::Less, convert(left, indexType), convert(right, indexType), boolType));
}

Predicate Terms::isEqual(TermId left, TermId right) {
  return predicates.negation(
      isNonzero(binary(Operator::NotEqual, convert(left, indexType), convert(right, indexType), boolType)));
}

Predicate Terms::conditionOf(TermId value) {
  const Term term = terms_[value];
  if (term.kind == TermKind::Not) return predicates.negation(isNonzero(term.a));
  if (term.kind == TermKind::Convert && term.type.bits >= terms_[term.a].type.bits) return isNonzero(term.a);
  const bool isBinary = term.kind == TermKind::Binary;
  const bool joinsTruths = isBinary && (term.operation == Operator::Or || term.operation == Operator::And) &&
                           terms_[unwidened(term.a)].type == boolType &&
                           terms_[unwidened(term.b)].type == boolType;
  if (term.kind == TermKind::Select) return distribute(value, value, [](TermId each) { return each; });
  if (joinsTruths) {
    const Predicate a = isNonzero(term.a);
    const Predicate b = isNonzero(term.b);

    return term.operation == Operator::Or ? predicates.either(a, b) : predicates.both(a, b);
  }
  if (isBinary && isComparison(term.operation)) return compare(value);
  if (term.type == pointerType && constantOf(binary(Operator::NotEqual, value, constant(0), boolType)))
    return Always;
  return relate(value, value, {0, 0}, /*isInside=*/false);
}

Predicate Terms::compare(TermId comparison) {
  const Term term = terms_[comparison];
  if (term.operation == Operator::NotEqual && constantOf(term.b) == 0) return isNonzero(term.a);
  const bool isSubjectFirst = constantOf(term.b).has_value();
  const std::optional<int64_t> bound = constantOf(isSubjectFirst ? term.b : term.a);
  if (!bound) return bareTest(comparison);

  const TermId operand = isSubjectFirst ? term.a : term.b;
  const ScalarType type = terms_[operand].type;
  const auto with = [&](TermId each) {
    each = convert(each, type);
    return binary(term.operation, isSubjectFirst ? each : term.a, isSubjectFirst ? term.b : each, boolType);
  };
  const TermId subject = unwidened(operand);
  if (const TermId inner = terms_[operand].kind == TermKind::Convert ? terms_[operand].a : operand;
      terms_[inner].kind == TermKind::Select)
    return distribute(comparison, inner, with);
  if (terms_[subject].type == boolType)
    return predicates.choose(isNonzero(subject), isNonzero(with(constant(1))), isNonzero(with(constant(0))));

  if (term.operation == Operator::NotEqual)
    return relate(comparison, subject, {*bound, *bound}, /*isInside=*/false);
  const int64_t least = type.kind == ScalarType::Signed ? INT64_MIN : 0;
  if (*bound < least) return bareTest(comparison);
  if (!isSubjectFirst) return relate(comparison, subject, {least, *bound}, /*isInside=*/false);
  return *bound == least ? Never : relate(comparison, subject, {least, *bound - 1}, /*isInside=*/true);
}

/// Builds the test's predicate so that it cannot contradict the earlier comparisons of its subject.
Predicate Terms::relate(TermId test, TermId subject, Range range, bool isInside) {
  const ScalarType type = terms_[subject].type;
  const llvm::ConstantRange possible = setOf(type.bits == 64 ? Range() : rangeOfType(type));
  const llvm::ConstantRange own = setOf(range, isInside);
  if (own.contains(possible)) return Always;
  if (own.inverse().contains(possible)) return Never;
  Predicate mustHold = Never;
  Predicate mustFail = Never;
  llvm::SmallVector<Comparison, 1>& earlier = comparisons_[subject];
  for (const Comparison& other : earlier) {
    for (const bool outcome : {true, false}) {
      const llvm::ConstantRange values =
          setOf(other.range, other.isInside == outcome).intersectWith(possible);
      const Predicate holds = predicates.settled(other.holds);
      const Predicate when = outcome ? holds : predicates.negation(holds);
      if (own.contains(values)) mustHold = predicates.either(mustHold, when);
      if (own.inverse().contains(values)) mustFail = predicates.either(mustFail, when);
    }
  }
  if (predicates.either(mustHold, mustFail) == Always) return mustHold;
  const Predicate bare = bareTest(test);
  const Predicate holds = predicates.either(mustHold, predicates.without(bare, mustFail));
  if (earlier.size() < mostComparisons && !predicates.isExhausted())
    earlier.push_back({holds, range, isInside});
  return holds;
}

Range Terms::testedRange(TermId value, Predicate known) {
  llvm::ConstantRange values = setOf(rangeOfType(terms_[value].type));
  const auto comparisons = comparisons_.find(value);
  for (const Comparison& each :
       comparisons == comparisons_.end() ? llvm::ArrayRef<Comparison>() : comparisons->second) {
    const Predicate holding = predicates.both(known, predicates.settled(each.holds));
    if (holding == known || holding == Never)
      values = values.intersectWith(setOf(each.range, each.isInside == (holding == known)),
                                    llvm::ConstantRange::Signed);
  }
  if (values.isEmptySet()) return {};
  return {values.getSignedMin().getSExtValue(), values.getSignedMax().getSExtValue()};
}

TermId Terms::given(TermId value, Predicate known, int depth) {
  for (Term term = terms_[value]; term.kind == TermKind::Select && depth < deepestChoice;
       term = terms_[value]) {
    const auto condition = Predicate(term.number);
    const Predicate holding = predicates.both(known, condition);
    if (holding != known && holding != Never) {
      const TermId ifTrue = given(term.a, holding, depth + 1);
      const TermId ifFalse = given(term.b, predicates.without(known, condition), depth + 1);
      return select(predicates.given(condition, known), ifTrue, ifFalse);
    }
    value = holding == known ? term.a : term.b;
  }
  return value;
}

llvm::SmallVector<Alternative, 2> Terms::alternatives(TermId value, Predicate known) {
  llvm::SmallVector<Alternative, 2> found;
  for (llvm::SmallVector<Alternative, 4> pending{{value, known}}; !pending.empty();) {
    const auto [next, when] = pending.pop_back_val();
    const Term term = terms_[next];
    if (when == Never) continue;
    if (term.kind != TermKind::Select) {
      found.push_back({next, when});
    } else if (found.size() + pending.size() >= mostAlternatives) {
      found.push_back({blend(term.a, term.b, term.type, next), when});
    } else {
      pending.push_back({term.b, predicates.without(when, Predicate(term.number))});
      pending.push_back({term.a, predicates.both(when, Predicate(term.number))});
    }
  }
  return found;
}

void Terms::forEachPart(llvm::ArrayRef<TermId> values, llvm::function_ref<bool(TermId)> visit) const {
  llvm::SmallDenseSet<TermId, 32> seen;
  for (llvm::SmallVector<TermId> pending(values); !pending.empty();) {
    const TermId next = pending.pop_back_val();
    if (next == undefined || !seen.insert(next).second || !visit(next)) continue;
    pending.append({terms_[next].a, terms_[next].b});
    if (terms_[next].kind == TermKind::Select)
      pending.append(predicates.testsOf(Predicate(terms_[next].number)));
  }
}

bool Terms::contains(TermId value, TermId part) const {
  bool found = false;
  forEachPart(value, [&](TermId each) { return !(found |= each == part) && each > part; });
  return found;
}

bool Terms::mentions(Predicate predicate, TermId value) const {
  return llvm::any_of(predicates.testsOf(predicate), [&](TermId test) { return contains(test, value); });
}

llvm::SmallVector<TermId> Terms::variablesIn(llvm::ArrayRef<TermId> values) const {
  llvm::SmallVector<TermId> variables;
  forEachPart(values, [&](TermId each) {
    if (terms_[each].isVariable()) variables.push_back(each);
    return terms_[each].has(HasInput) && !terms_[each].isVariable();
  });
  llvm::sort(variables);
  return variables;
}

llvm::SmallVector<TermId> Terms::inputsIn(llvm::ArrayRef<TermId> values) const {
  llvm::SmallVector<TermId> inputs = variablesIn(values);
  llvm::erase_if(inputs, [&](TermId each) { return !terms_[each].isInput(); });
  return inputs;
}

} // namespace cuda_tidy
