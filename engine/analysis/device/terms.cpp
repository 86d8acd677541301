#include "engine/analysis/device/terms.h"

#include "engine/ir/arithmetic.h"

namespace cuda_tidy::device {
namespace {

constexpr int deepestChoice = 4;

} // namespace

Dependence& Dependence::operator|=(const Dependence& other) {
  spread = std::max(spread, other.spread);
  hasData |= other.hasData;
  inputs |= other.inputs;
  loops |= other.loops;
  return *this;
}

std::optional<int64_t> Terms::constantOf(TermId id) const {
  return terms_[id].kind == TermKind::Constant ? std::optional(terms_[id].number) : std::nullopt;
}

TermId Terms::append(Term term) {
  if (term.kind != TermKind::Load && term.type.bits != 1) {
    term.pointsToPrivate |= terms_[term.a].pointsToPrivate || terms_[term.b].pointsToPrivate;
    term.pointsToShared |= terms_[term.a].pointsToShared || terms_[term.b].pointsToShared;
  }
  terms_.push_back(term);
  return terms_.size() - 1;
}

TermId Terms::make(Term term) {
  const uint32_t shape = (static_cast<uint32_t>(term.kind) << 24) |
                         (static_cast<uint32_t>(term.operation) << 16) | (term.type.kind << 8) |
                         term.type.bits;
  const auto [known, isNew] = unique_.try_emplace({term.number, (uint64_t{term.a} << 32) | term.b, shape});
  if (isNew) known->second = append(term);
  return known->second;
}

TermId Terms::fresh(TermKind kind, ScalarType type) {
  return append({.kind = kind,
                 .type = type,
                 .pointsToPrivate = kind == TermKind::Private,
                 .number = static_cast<int64_t>(terms_.size())});
}

TermId Terms::constant(int64_t value, ScalarType type) {
  return make({.kind = TermKind::Constant, .type = type, .number = value});
}

TermId Terms::builtin(BuiltinVariable variable, int axis) {
  return make({.kind = TermKind::Builtin,
               .type = unsignedType,
               .number = (3 * static_cast<int64_t>(variable)) + axis});
}

TermId Terms::binary(Operator operation, TermId left, TermId right, ScalarType type) {
  const std::optional<int64_t> a = constantOf(left);
  const std::optional<int64_t> b = constantOf(right);
  if (a && b)
    if (const auto result = fold(operation, *a, *b, terms_[left].type))
      return constant(wrap(*result, type), type);
  return make({.kind = TermKind::Binary, .operation = operation, .type = type, .a = left, .b = right});
}

TermId Terms::convert(TermId value, ScalarType type) {
  if (const auto known = constantOf(value)) return constant(wrap(*known, type), type);
  return make({.kind = TermKind::Convert, .type = type, .a = value});
}

TermId Terms::derived(Symbol function, llvm::ArrayRef<TermId> operands, ScalarType type) {
  TermId result = 0;
  for (const TermId operand : operands)
    result = make({.kind = TermKind::Derived,
                   .type = type,
                   .a = operand,
                   .b = result,
                   .number = static_cast<int64_t>(function)});
  return operands.empty() ? fresh(TermKind::Input, type) : result;
}

TermId Terms::select(Predicate condition, TermId ifTrue, TermId ifFalse) {
  if (condition == Predicate::Always || ifTrue == ifFalse) return ifTrue;
  if (condition == Predicate::Never) return ifFalse;
  return make({.kind = TermKind::Select,
               .type = terms_[ifTrue].type,
               .a = ifTrue,
               .b = ifFalse,
               .number = static_cast<int64_t>(condition)});
}

TermId Terms::member(TermId address, Symbol name) {
  return make(
      {.kind = TermKind::Member, .type = pointerType, .a = address, .number = static_cast<int64_t>(name)});
}

TermId Terms::element(TermId address, TermId index, int64_t size) {
  const std::optional<int64_t> offset = constantOf(index);
  if (offset == 0) return address;
  const Term base = terms_[address];
  if (offset && base.kind == TermKind::Element && base.number == size && constantOf(base.b))
    return element(base.a, binary(Operator::Add, base.b, index, terms_[base.b].type), size);
  return make({.kind = TermKind::Element,
               .type = pointerType,
               .a = address,
               .b = offset ? constant(*offset) : index,
               .number = size});
}

TermId Terms::carried(uint32_t loop, TermId first) {
  return append({.kind = TermKind::Carried, .type = terms_[first].type, .a = first, .number = loop});
}

Predicate Terms::isNonzero(TermId value, int depth) {
  const Term term = terms_[value];
  if (term.kind == TermKind::Constant) return term.number != 0 ? Predicate::Always : Predicate::Never;
  if (term.kind == TermKind::Not) return predicates.without(Predicate::Always, isNonzero(term.a, depth));
  if ((term.kind == TermKind::Convert && term.type.bits >= terms_[term.a].type.bits) ||
      (term.kind == TermKind::Binary && term.operation == Operator::NotEqual && constantOf(term.b) == 0))
    return isNonzero(term.a, depth);
  if (term.kind != TermKind::Select || depth == deepestChoice) return predicates.test(value);
  const Predicate ifTrue = isNonzero(term.a, depth + 1);
  return predicates.choose(Predicate(term.number), ifTrue, isNonzero(term.b, depth + 1));
}

TermId Terms::given(TermId value, Predicate known, int depth) {
  const Term term = terms_[value];
  if (term.kind != TermKind::Select || depth == deepestChoice) return value;
  const auto condition = Predicate(term.number);
  const Predicate holding = predicates.both(known, condition);
  if (holding == known) return given(term.a, known, depth);
  if (holding == Predicate::Never) return given(term.b, known, depth);
  const TermId ifTrue = given(term.a, holding, depth + 1);
  const TermId ifFalse = given(term.b, predicates.without(known, condition), depth + 1);
  return select(predicates.given(condition, known), ifTrue, ifFalse);
}

} // namespace cuda_tidy::device
