// Numbers and conditions. Pointers are in pointers.cpp.

#include "engine/analysis/host/values.h"

#include "engine/ir/arithmetic.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace cuda_tidy::memory {
namespace {

/// Choices nested deeper are merged.
constexpr int deepestChoice = 3;

} // namespace

// llvm::hash_combine is several times slower, and this is the interpreter's hottest function.
unsigned Values::KeyInfo::getHashValue(const Value& value) {
  uint64_t hash = value.number;
  for (const uint64_t part : {(uint64_t{value.a} << 32) | value.b, (uint64_t{value.c} << 8) | value.kind})
    hash = (hash * 0x9e3779b97f4a7c15) ^ part;
  return (hash * 0x9e3779b97f4a7c15) >> 32;
}

/// Most lookups are of these, so they have the ids that follow `undefined`.
constexpr int64_t smallConstants = 16;

Values::Values() {
  intern({});
  for (int64_t number = 0; number < smallConstants; ++number)
    intern({.kind = Value::Constant, .number = number});
  child(none, 0);
}

ValueId Values::intern(const Value& value) {
  const auto [known, isNew] = ids_.try_emplace(value, values_.size());
  if (isNew) values_.push_back(value);
  return known->second;
}

ValueId Values::opaque() {
  values_.push_back({.kind = Value::Opaque});
  return values_.size() - 1;
}

ValueId Values::constant(int64_t number, bool isByteCount) {
  if (!isByteCount && number >= 0 && number < smallConstants) return undefined + 1 + number;
  return intern({.kind = Value::Constant, .isByteCount = isByteCount, .number = number});
}

bool Values::isByteCount(ValueId value) const { return values_[value].isByteCount; }

int Values::depthOf(ValueId value) const {
  const Value& choice = values_[value];
  return choice.kind == Value::Choice ? 1 + std::max(depthOf(choice.b), depthOf(choice.c)) : 0;
}

ValueId Values::choice(ValueId condition, ValueId whenTrue, ValueId whenFalse) {
  if (values_[condition].kind == Value::Not) return choice(values_[condition].a, whenFalse, whenTrue);
  const auto isOnSame = [&](ValueId inner) {
    return values_[inner].kind == Value::Choice && values_[inner].a == condition;
  };
  if (isOnSame(whenTrue)) whenTrue = values_[whenTrue].b;
  if (isOnSame(whenFalse)) whenFalse = values_[whenFalse].c;
  if (whenTrue == whenFalse || whenTrue == undefined || whenFalse == undefined ||
      std::max(depthOf(whenTrue), depthOf(whenFalse)) >= deepestChoice)
    return merge(whenTrue, whenFalse);
  return intern({.kind = Value::Choice, .a = condition, .b = whenTrue, .c = whenFalse});
}

ValueId Values::overChoice(ValueId value, llvm::function_ref<ValueId(ValueId)> apply) {
  const Value& split = values_[value];
  if (split.kind != Value::Choice) return apply(value);
  const ValueId whenTrue = overChoice(split.b, apply);
  return choice(split.a, whenTrue, overChoice(split.c, apply));
}

ValueId Values::negation(ValueId value) {
  return overChoice(value, [&](ValueId each) {
    if (const auto known = constantOf(each)) return constant(*known == 0 ? 1 : 0);
    const ValueId holds = binary(Operator::NotEqual, each, constant(0), {});
    if (const auto known = constantOf(holds)) return constant(1 - *known);
    return values_[holds].kind == Value::Not ? values_[holds].a : intern({.kind = Value::Not, .a = holds});
  });
}

ValueId Values::scaled(int64_t factor, ValueId value, bool isByteCount) {
  const Value& inner = values_[value];
  if (inner.kind == Value::Scaled) {
    const std::optional<int64_t> product = llvm::checkedMul(factor, inner.number);
    return product ? scaled(*product, inner.a, isByteCount || inner.isByteCount) : opaque();
  }
  if (factor == 0) return constant(0);
  if (factor == 1 && !isByteCount) return value;
  return intern(
      {.kind = Value::Scaled, .isByteCount = isByteCount || inner.isByteCount, .a = value, .number = factor});
}

ValueId Values::binary(Operator operation, ValueId left, ValueId right, ScalarType operands) {
  if (left == undefined || right == undefined) return opaque();
  const bool commutes =
      llvm::is_contained({Operator::Add, Operator::Multiply, Operator::NotEqual, Operator::And}, operation);
  if (commutes && (constantOf(left) || (!constantOf(right) && left > right))) std::swap(left, right);
  const Value& a = values_[left];
  const Value& b = values_[right];
  // Bytes divided by a size are a count again.
  const bool isByteCount =
      operation == Operator::Divide ? a.isByteCount && !b.isByteCount : a.isByteCount || b.isByteCount;
  if (a.kind == Value::Constant && b.kind == Value::Constant) {
    const std::optional<int64_t> result = fold(operation, a.number, b.number, operands);
    return result ? constant(*result, isByteCount && !isComparison(operation)) : opaque();
  }
  if (a.kind == Value::Choice && b.kind == Value::Constant)
    return overChoice(left, [&](ValueId each) { return binary(operation, each, right, operands); });
  if (a.kind == Value::Constant && b.kind == Value::Choice)
    return overChoice(right, [&](ValueId each) { return binary(operation, left, each, operands); });
  if (const std::optional<ValueId> result = pointerArithmetic(operation, left, right)) return *result;

  if (isComparison(operation) && left == right) return constant(0);
  if (b.kind == Value::Constant) {
    const bool isTruth = a.kind == Value::Not || (a.kind == Value::Term && isComparison(a.operation));
    if (operation == Operator::NotEqual && isTruth && (b.number == 0 || b.number == 1))
      return b.number == 0 ? left : negation(left);
    if (operation == Operator::Multiply) return scaled(b.number, left, b.isByteCount);
    if (operation == Operator::ShiftLeft && b.number >= 0 && b.number < 32)
      return scaled(int64_t{1} << b.number, left, false);
    if (operation == Operator::Subtract && b.number != INT64_MIN)
      return binary(Operator::Add, left, constant(-b.number), operands);
    if (operation == Operator::Add && b.number == 0) return left;
  }
  // Factors are pulled out, so that w * sizeof(T) * h is the same as w * h * sizeof(T).
  if (operation == Operator::Multiply && a.kind == Value::Scaled)
    return scaled(a.number, binary(operation, a.a, right, operands), a.isByteCount);
  if (operation == Operator::Multiply && b.kind == Value::Scaled)
    return scaled(b.number, binary(operation, left, b.a, operands), b.isByteCount);
  return intern(
      {.kind = Value::Term, .operation = operation, .isByteCount = isByteCount, .a = left, .b = right});
}

std::optional<Linear> Values::linear(ValueId value) const {
  // Larger numbers are no sizes, and could overflow below.
  constexpr int64_t largest = int64_t{1} << 48;
  Linear result{.factor = 1};
  for (int depth = 0; value != undefined && depth < 16; ++depth) {
    const Value& each = values_[value];
    const bool addsConstant =
        each.kind == Value::Term && each.operation == Operator::Add && constantOf(each.b);
    if (each.kind != Value::Constant && each.kind != Value::Scaled && !addsConstant) {
      result.symbol = value;
      return result;
    }
    const std::optional<int64_t> product =
        llvm::checkedMul(result.factor, addsConstant ? values_[each.b].number : each.number);
    if (!product || *product > largest || *product < -largest) break;
    if (each.kind == Value::Constant) return Linear{.constant = result.constant + *product};
    if (addsConstant)
      result.constant += *product;
    else
      result.factor = *product;
    value = each.a;
  }
  return std::nullopt;
}

ValueId Values::part(ValueId whole, PathId path) {
  if (whole == undefined || constantOf(whole) == 0) return whole;
  if (paths_[path].index == anyIndex) return opaque();
  return intern(
      {.kind = Value::Part, .a = whole, .b = child(rootPath, paths_[path].member, paths_[path].index)});
}

} // namespace cuda_tidy::memory
