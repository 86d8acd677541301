// Numbers. Addresses are in addresses.cpp.

#include "engine/analysis/core/terms.h"

#include "engine/ir/arithmetic.h"

namespace cuda_tidy {
namespace {

Traits ownTraitsOf(const Term& term) {
  switch (term.kind) {
  // No witness picks a value for a pointer.
  case TermKind::Input: return term.isInteger() ? HasInput : HasExternal | PointsToInput;
  case TermKind::Builtin:
  case TermKind::Rank:
  case TermKind::Iteration: return HasInput;
  case TermKind::External:
  case TermKind::Variable: return HasExternal;
  case TermKind::Unknown:
  case TermKind::OneOf:
  case TermKind::Vote:
  case TermKind::Ticket: return HasUnknown;
  case TermKind::Object: return HasExternal | PointsToObject;
  default: return 0;
  }
}

bool commutes(Operator operation) {
  return llvm::is_contained(
      {Operator::Add, Operator::Multiply, Operator::NotEqual, Operator::And, Operator::Or}, operation);
}

} // namespace

Range rangeOfType(ScalarType type) {
  const bool isSigned = type.kind == ScalarType::Signed;
  if (type.kind == ScalarType::Other || type.kind == ScalarType::Pointer) return {};
  if (type.bits == 64) return {isSigned ? INT64_MIN : 0, INT64_MAX};
  return isSigned ? Range{llvm::minIntN(type.bits), llvm::maxIntN(type.bits)}
                  : Range{0, llvm::maxIntN(type.bits + 1)};
}

TermId Terms::append(Term term) {
  const Traits first = terms_[term.a].traits;
  const Traits both = first | terms_[term.b].traits;
  term.traits |= ownTraitsOf(term);
  if (term.kind == TermKind::Select) term.traits |= predicates[Predicate(term.number)].traits;
  // What a Load rests on is its maker's to say.
  if (term.kind != TermKind::Load) term.traits |= both & sourceTraits;
  if (term.isStep())
    term.traits |= first & (PointsToObject | PointsToShared | PointsToInput);
  else if (term.kind != TermKind::Load && (term.type.bits == 64 || term.type.kind == ScalarType::Other))
    term.traits |= both & (PointsToObject | PointsToShared);
  if (term.kind == TermKind::Convert || term.kind == TermKind::Select) term.traits |= both & IsByteCount;
  terms_.push_back(term);
  return terms_.size() - 1;
}

TermId Terms::make(Term term) {
  uint64_t shape = static_cast<uint8_t>(term.kind);
  for (const uint8_t part : {static_cast<uint8_t>(term.operation), static_cast<uint8_t>(term.type.kind),
                             term.type.bits, term.traits})
    shape = (shape << 8) | part;
  const auto [known, isNew] = unique_.try_emplace({term.number, (uint64_t{term.a} << 32) | term.b, shape});
  if (isNew) known->second = append(term);
  return known->second;
}

TermId Terms::fresh(TermKind kind, ScalarType type) {
  return append({.kind = kind, .type = type, .number = size()});
}

TermId Terms::constant(int64_t value, ScalarType type, bool isByteCount) {
  return make({.kind = TermKind::Constant,
               .type = type,
               .traits = static_cast<Traits>(isByteCount ? IsByteCount : 0),
               .number = value});
}

TermId Terms::builtin(BuiltinVariable variable, size_t axis) {
  return make({.kind = TermKind::Builtin,
               .type = unsignedType,
               .number = static_cast<int64_t>((3 * static_cast<size_t>(variable)) + axis)});
}

std::optional<TermId> Terms::simplified(Operator operation, TermId left, TermId right, ScalarType type) {
  if (isComparison(operation) && unwidened(left) == unwidened(right)) return constant(0, type);
  const Term a = terms_[left];
  const Term b = terms_[right];
  if (b.kind != TermKind::Constant) return std::nullopt;
  if (operation == Operator::Multiply && b.number == 0) return constant(0, type);
  if (operation == Operator::Subtract && b.number != INT64_MIN)
    return binary(Operator::Add, left, constant(-b.number, indexType, b.has(IsByteCount)), type);
  // So that `i++` and `i + 1` are one term.
  if (operation == Operator::Add && b.type != indexType)
    return binary(operation, left, convert(right, indexType), type);
  if (a.type != type || b.has(IsByteCount)) return std::nullopt;
  if ((operation == Operator::Add && b.number == 0) ||
      ((operation == Operator::Multiply || operation == Operator::Divide) && b.number == 1))
    return left;
  if (operation == Operator::Add && a.kind == TermKind::Binary && a.operation == Operator::Add &&
      constantOf(a.b))
    return binary(Operator::Add, a.a, binary(Operator::Add, a.b, right, indexType), type);
  return std::nullopt;
}

TermId Terms::binary(Operator operation, TermId left, TermId right, ScalarType type) {
  if (left == undefined || right == undefined) return unknown(type);
  if (commutes(operation) && !constantOf(right) &&
      (constantOf(left) || (operation == Operator::NotEqual && left > right)))
    std::swap(left, right);
  const Term a = terms_[left];
  const Term b = terms_[right];
  // Bytes divided by a size are a count again.
  const bool isByteCount =
      !isComparison(operation) && (operation == Operator::Divide ? a.has(IsByteCount) && !b.has(IsByteCount)
                                                                 : a.has(IsByteCount) || b.has(IsByteCount));
  if (a.kind == TermKind::Constant && b.kind == TermKind::Constant) {
    const std::optional<int64_t> result =
        fold(operation, a.number, b.number, isComparison(operation) ? a.type : type);
    return result ? constant(*result, type, isByteCount) : unknown(type);
  }
  if (const std::optional<TermId> result = pointerArithmetic(operation, left, right)) return *result;
  if (const std::optional<TermId> result = simplified(operation, left, right, type)) return *result;
  return make({.kind = TermKind::Binary,
               .operation = operation,
               .type = type,
               .traits = static_cast<Traits>(isByteCount ? IsByteCount : 0),
               .a = left,
               .b = right});
}

TermId Terms::negation(TermId value) {
  if (value == undefined) return unknown(boolType);
  if (const auto known = constantOf(value)) return constant(*known == 0 ? 1 : 0, boolType);
  return make({.kind = TermKind::Not, .type = boolType, .a = value});
}

TermId Terms::convert(TermId value, ScalarType type) {
  const Term term = terms_[value];
  if (term.kind == TermKind::Constant) return constant(wrap(term.number, type), type, term.has(IsByteCount));
  if (value == undefined || term.type == type || (term.type == pointerType && type.bits == 64)) return value;
  // A wider copy holds the same number as the original.
  if (const TermId original = unwidened(value); original != value) return convert(original, type);
  return make({.kind = TermKind::Convert, .type = type, .a = value});
}

TermId Terms::unwidened(TermId value) const {
  const Term& term = terms_[value];
  if (term.kind != TermKind::Convert) return value;
  const ScalarType from = terms_[term.a].type;
  const bool keepsNumber =
      term.type.bits == 64 || (from.kind != ScalarType::Other && from.bits < term.type.bits &&
                               (from.kind != ScalarType::Signed || term.type.kind == ScalarType::Signed));
  return keepsNumber ? term.a : value;
}

TermId Terms::derived(Symbol function, llvm::ArrayRef<TermId> operands, ScalarType type, Traits traits) {
  TermId result = undefined;
  for (const TermId operand : operands)
    result = make({.kind = TermKind::Derived,
                   .type = type,
                   .traits = static_cast<Traits>(traits | HasExternal),
                   .a = operand,
                   .b = result,
                   .number = static_cast<int64_t>(function)});
  if (result != undefined) return result;
  return fresh((traits & HasUnknown) != 0 ? TermKind::Unknown : TermKind::External, type);
}

TermId Terms::select(Predicate condition, TermId ifTrue, TermId ifFalse) {
  if (condition == Predicate::Always || ifTrue == ifFalse) return ifTrue;
  if (condition == Predicate::Never || ifTrue == undefined) return ifFalse;
  if (ifFalse == undefined) return ifTrue;
  const auto countOf = [&](TermId side) {
    return terms_[side].kind == TermKind::Select ? terms_[side].size : 1;
  };
  return make({.kind = TermKind::Select,
               .type = terms_[terms_[ifFalse].type == pointerType ? ifFalse : ifTrue].type,
               .size = static_cast<uint8_t>(std::min(countOf(ifTrue) + countOf(ifFalse), UINT8_MAX)),
               .a = ifTrue,
               .b = ifFalse,
               .number = static_cast<int64_t>(condition)});
}

TermId Terms::carried(uint32_t loop, TermId first, ScalarType type) {
  return append({.kind = TermKind::Carried,
                 .type = terms_[first].type == pointerType ? pointerType : type,
                 .a = first,
                 .number = loop});
}

} // namespace cuda_tidy
