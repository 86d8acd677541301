// What the branches taken so far say about conditions and numbers.

#include "engine/analysis/host/state.h"
#include "engine/ir/arithmetic.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace cuda_tidy::memory {
namespace {

constexpr int deepestRange = 6;

bool isBounded(int64_t bound) { return bound != INT64_MIN && bound != INT64_MAX; }

int64_t boundSum(int64_t a, int64_t b, int64_t open) {
  return isBounded(a) && isBounded(b) ? llvm::checkedAdd(a, b).value_or(open) : open;
}

int64_t boundProduct(int64_t a, int64_t b, int64_t open) {
  return isBounded(a) && isBounded(b) ? llvm::checkedMul(a, b).value_or(open) : open;
}

bool isOpen(Range range) { return !isBounded(range.low) && !isBounded(range.high); }

/// Whether an operation's result can have a bound, given its first operand.
bool mayBeBounded(Operator operation, Range a) {
  if (operation == Operator::Multiply || operation == Operator::Divide) return a.low >= 0;
  return operation == Operator::Add ? !isOpen(a)
                                    : operation == Operator::Minimum || operation == Operator::Maximum;
}

Range rangeOf(Operator operation, Range a, Range b) {
  if (operation == Operator::Add)
    return {boundSum(a.low, b.low, INT64_MIN), boundSum(a.high, b.high, INT64_MAX)};
  if (operation == Operator::Minimum) return {std::min(a.low, b.low), std::min(a.high, b.high)};
  if (operation == Operator::Maximum) return {std::max(a.low, b.low), std::max(a.high, b.high)};
  if (a.low < 0 || b.low < 0) return {};
  if (operation == Operator::Multiply)
    return {boundProduct(a.low, b.low, 0), boundProduct(a.high, b.high, INT64_MAX)};
  if (operation == Operator::Divide && b.low > 0)
    return {a.low / b.high, isBounded(a.high) ? a.high / b.low : INT64_MAX};
  return {};
}

} // namespace

ValueId State::resolve(ValueId value) {
  for (const Value* choice = &(*values_)[value]; choice->kind == Value::Choice; choice = &(*values_)[value]) {
    const std::optional<bool> holds = truth(choice->a);
    if (!holds) {
      const ValueId whenTrue = resolve(choice->b);
      return values_->choice(choice->a, whenTrue, resolve(choice->c));
    }
    value = *holds ? choice->b : choice->c;
  }
  return value;
}

llvm::SmallVector<ValueId, 2> State::alternatives(ValueId value) {
  llvm::SmallVector<ValueId, 2> found{resolve(value)};
  for (size_t i = 0; i < found.size();) {
    const Value& choice = (*values_)[found[i]];
    if (choice.kind != Value::Choice) {
      ++i;
      continue;
    }
    found[i] = choice.b;
    found.push_back(choice.c);
  }
  return found;
}

std::optional<bool> State::truth(ValueId condition) {
  Values& values = *values_;
  condition = resolve(condition);
  if (values[condition].kind == Value::Constant) return values[condition].number != 0;
  condition = values.binary(Operator::NotEqual, condition, values.constant(0), {});
  if (const ValueId assumed = find(keyOf(Track::Assumed, condition)); assumed != none)
    return values.constantOf(assumed) == 1;
  const Value& test = values[condition];
  if (test.kind == Value::Constant) return test.number != 0;
  if (test.kind == Value::Not) {
    const std::optional<bool> inner = truth(test.a);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  if (test.kind == Value::Choice) {
    const std::optional<bool> first = truth(test.b);
    return first && first == truth(test.c) ? first : std::nullopt;
  }
  if (test.kind != Value::Term) return std::nullopt;
  const Range a = range(test.a);
  const Range b = range(test.b);
  if (test.operation == Operator::NotEqual) {
    if (a.high < b.low || b.high < a.low) return true;
    return a.isExact() && b.isExact() ? std::optional(false) : std::nullopt;
  }
  // A negative bound may be a large unsigned number.
  if ((a.low < 0 && isBounded(a.low)) || (b.low < 0 && isBounded(b.low))) return std::nullopt;
  if (a.high < b.low) return true;
  return a.low >= b.high ? std::optional(false) : std::nullopt;
}

Range State::range(ValueId value, int depth) {
  Values& values = *values_;
  const Value& each = values[value];
  if (each.kind == Value::Constant) return {each.number, each.number};
  Range result;
  if (depth > deepestRange) return result;
  if (each.kind == Value::Scaled)
    result = rangeOf(Operator::Multiply, range(each.a, depth + 1), {each.number, each.number});
  if (each.kind == Value::Term && mayBeBounded(each.operation, {0, 0}))
    if (const Range first = range(each.a, depth + 1); mayBeBounded(each.operation, first))
      result = rangeOf(each.operation, first, range(each.b, depth + 1));
  if (each.kind == Value::Choice) {
    const ValueId assumed = find(keyOf(Track::Assumed, each.a));
    const Range first =
        range(assumed == none || values.constantOf(assumed) == 1 ? each.b : each.c, depth + 1);
    const Range second = assumed == none && !isOpen(first) ? range(each.c, depth + 1) : first;
    result = {std::min(first.low, second.low), std::max(first.high, second.high)};
  }
  if (const ValueId assumed = find(keyOf(Track::Assumed, value));
      assumed != none && values[assumed].kind == Value::Range)
    result = {std::max(result.low, values[values[assumed].a].number),
              std::min(result.high, values[values[assumed].b].number)};
  return result.low <= result.high ? result : Range();
}

void State::narrow(ValueId value, Range limit) {
  Values& values = *values_;
  const Value& each = values[value];
  // The cells of conditions hold truths.
  if (each.kind == Value::Constant || each.kind == Value::Not || each.kind == Value::Choice ||
      (each.kind == Value::Term && isComparison(each.operation)))
    return;
  const Range known = range(value);
  const ValueId low = values.constant(std::max(known.low, limit.low));
  put(keyOf(Track::Assumed, value),
      values.intern(
          {.kind = Value::Range, .a = low, .b = values.constant(std::min(known.high, limit.high))}));
}

void State::assume(ValueId condition, bool holds) {
  Values& values = *values_;
  condition = values.binary(Operator::NotEqual, resolve(condition), values.constant(0), {});
  const Value& test = values[condition];
  if (test.kind == Value::Constant) return;
  if (test.kind == Value::Not) return assume(test.a, !holds);
  if (test.kind == Value::Choice) {
    // If one side cannot give this outcome, the other was chosen.
    for (const bool side : {true, false}) {
      if (truth(side ? test.b : test.c) != !holds) continue;
      assume(test.a, !side);
      return assume(side ? test.c : test.b, holds);
    }
  }
  put(keyOf(Track::Assumed, condition), values.constant(holds ? 1 : 0));
  if (test.kind != Value::Term) return;
  const std::optional<int64_t> left = values.constantOf(test.a);
  const std::optional<int64_t> right = values.constantOf(test.b);
  if (test.operation == Operator::NotEqual) {
    // That a status is zero is in the condition's own cell, and programs check very many.
    if (!holds && right && *right != 0) narrow(test.a, {*right, *right});
  } else if (right && *right >= 0) {
    narrow(test.a, holds ? Range{.high = *right - 1} : Range{.low = *right});
  } else if (left && *left >= 0 && isBounded(*left)) {
    narrow(test.b, holds ? Range{.low = *left + 1} : Range{.high = *left});
  }
}

} // namespace cuda_tidy::memory
