#include "engine/analysis/core/rewriter.h"

namespace cuda_tidy {

TermId Rewriter::term(TermId value) {
  if (value == undefined) return undefined;
  if (const auto known = terms_.find(value); known != terms_.end()) return known->second;
  const std::optional<TermId> replacement = replace_(value);
  const TermId result = replacement ? *replacement : rebuild(value);
  return terms_[value] = result;
}

TermId Rewriter::rebuild(TermId value) {
  const Term old = from_[value];
  switch (old.kind) {
  case TermKind::Constant: return to_.constant(old.number, old.type, old.has(IsByteCount));
  case TermKind::Not: return to_.negation(term(old.a));
  case TermKind::Convert: return to_.convert(term(old.a), old.type);
  case TermKind::Member: return to_.member(term(old.a), old.number);
  case TermKind::Binary:
  case TermKind::Offset: {
    const TermId left = term(old.a);
    const TermId right = term(old.b);
    return old.kind == TermKind::Offset ? to_.offset(left, right)
                                        : to_.binary(old.operation, left, right, old.type);
  }
  case TermKind::Select: {
    const Predicate holds = condition(Predicate(old.number));
    const TermId ifTrue = holds == Predicate::Never ? undefined : term(old.a);
    return to_.select(holds, ifTrue, holds == Predicate::Always ? undefined : term(old.b));
  }
  default: return &from_ == &to_ ? value : to_.unknown(old.type);
  }
}

Predicate Rewriter::condition(Predicate predicate) {
  if (Predicates::isConstant(predicate)) return predicate;
  if (const auto known = conditions_.find(predicate); known != conditions_.end()) return known->second;
  const Predicates::Node node = from_.predicates[predicate];
  // The older tests first, so that they keep their order.
  const Predicate ifTrue = condition(node.ifTrue);
  const Predicate ifFalse = condition(node.ifFalse);
  const Predicate result =
      ifTrue == ifFalse ? ifTrue : to_.predicates.choose(to_.isNonzero(term(node.test)), ifTrue, ifFalse);
  return conditions_[predicate] = result;
}

Rewriter substitution(Terms& terms, std::function<TermId(TermId)> replace) {
  return {terms, terms, [&terms, replace = std::move(replace)](TermId value) -> std::optional<TermId> {
            if (terms[value].isVariable()) return replace(value);
            return terms[value].has(HasInput) ? std::nullopt : std::optional(value);
          }};
}

Rewriter substitution(Terms& terms, TermId variable, TermId replacement) {
  return substitution(terms, [=](TermId each) { return each == variable ? replacement : each; });
}

} // namespace cuda_tidy
