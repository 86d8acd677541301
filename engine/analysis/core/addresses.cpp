// The terms that point into objects.

#include "engine/analysis/core/terms.h"
#include "engine/ir/arithmetic.h"

#include <llvm/ADT/DenseSet.h>

namespace cuda_tidy {
namespace {

/// With more alternatives, a pointer is taken to point into any of them on every path.
constexpr uint8_t mostAlternatives = 8;

} // namespace

TermId Terms::stepInto(TermId address, llvm::function_ref<TermId(TermId)> step) {
  const Term term = terms_[address];
  if (address == undefined || constantOf(address) == 0) return undefined;
  if (term.kind != TermKind::Select) return step(address);
  if (term.size > mostAlternatives) return step(blend(term.a, term.b, pointerType, address));
  const TermId ifTrue = stepInto(term.a, step);
  return select(Predicate(term.number), ifTrue, stepInto(term.b, step));
}

TermId Terms::member(TermId address, Symbol name) {
  return stepInto(address, [&](TermId each) {
    const uint8_t depth = terms_[each].isStep() ? terms_[each].size : 0;
    if (depth == UINT8_MAX) return blend(each, undefined, pointerType, each);
    return make({.kind = TermKind::Member,
                 .type = pointerType,
                 .size = static_cast<uint8_t>(depth + 1),
                 .a = each,
                 .number = static_cast<int64_t>(name)});
  });
}

TermId Terms::offset(TermId address, TermId bytes) {
  if (constantOf(bytes) == 0) return address;
  return stepInto(address, [&](TermId each) {
    const TermId array = arrayOf(each);
    TermId total = bytes == undefined ? unknown(indexType) : convert(bytes, indexType);
    if (array != each) total = binary(Operator::Add, terms_[each].b, total, indexType);
    if (const std::optional<int64_t> known = constantOf(total)) total = constant(*known);
    if (constantOf(total) == 0) return array;
    return make({.kind = TermKind::Offset,
                 .type = pointerType,
                 .size = terms_[array].isStep() ? terms_[array].size : uint8_t{0},
                 .a = array,
                 .b = total});
  });
}

TermId Terms::element(TermId address, TermId index, int64_t size) {
  if (constantOf(index) == 0) return address;
  return offset(address,
                size == 0 ? derived(0, index, indexType, HasUnknown)
                          : binary(Operator::Multiply, convert(index, indexType), constant(size), indexType));
}

TermId Terms::rootOf(TermId address) const {
  while (terms_[address].isStep()) address = terms_[address].a;
  return address;
}

TermId Terms::bytesFromRoot(TermId address, bool& isExact) {
  TermId total = constant(0);
  for (Term step = terms_[address]; step.isStep(); step = terms_[step.a]) {
    if (step.kind == TermKind::Offset) {
      total = binary(Operator::Add, step.b, total, indexType);
    } else if (static_cast<Symbol>(step.number) != elementsMember) {
      total = constant(0);
      isExact = false;
    }
  }
  return total;
}

TermId Terms::rebase(TermId address, TermId from, TermId to) {
  const Term step = terms_[address];
  const uint8_t depth = terms_[from].isStep() ? terms_[from].size : 0;
  if (!step.isStep() || step.size <= depth) return to;
  const TermId base = rebase(step.a, from, to);
  return step.kind == TermKind::Member ? member(base, step.number) : offset(base, step.b);
}

llvm::SmallVector<TermId, 2> Terms::rootsOf(TermId pointer) const {
  llvm::SmallVector<TermId, 2> roots;
  llvm::SmallDenseSet<TermId, 8> seen;
  for (llvm::SmallVector<TermId, 8> pending{pointer}; !pending.empty();) {
    const TermId root = rootOf(pending.pop_back_val());
    const Term& term = terms_[root];
    if (root == undefined || term.kind == TermKind::Constant || !seen.insert(root).second) continue;
    if (term.kind != TermKind::Select) roots.push_back(root);
    const bool isChoice = term.kind == TermKind::Select || term.kind == TermKind::OneOf;
    for (const TermId operand : {term.b, term.a})
      if (isChoice || (term.has(PointsToObject) && terms_[operand].has(PointsToObject)))
        pending.push_back(operand);
  }
  return roots;
}

TermId Terms::blend(TermId first, TermId second, ScalarType type, int64_t identity) {
  const auto isNothing = [&](TermId value) { return value == undefined || constantOf(value) == 0; };
  const auto unknownOf = [&](ScalarType each) {
    return make({.kind = TermKind::Unknown, .type = each, .number = -identity - 1});
  };
  if ((terms_[first].type != pointerType || isNothing(first)) &&
      (terms_[second].type != pointerType || isNothing(second)))
    return unknownOf(type);
  if (arrayOf(first) == arrayOf(second)) return offset(arrayOf(first), unknownOf(indexType));
  return make({.kind = TermKind::OneOf, .type = pointerType, .a = first, .b = second, .number = identity});
}

/// Comparisons of pointers, and sums on pointers that were cast to integers, as CUdeviceptr is.
std::optional<TermId> Terms::pointerArithmetic(Operator operation, TermId left, TermId right) {
  const auto isPointer = [&](TermId value) {
    return terms_[value].type == pointerType && !constantOf(value);
  };
  if (operation == Operator::Add && !isPointer(left)) std::swap(left, right);
  if (!isPointer(left)) return std::nullopt;
  const auto exists = [&](TermId value) {
    return llvm::is_contained({TermKind::Object, TermKind::Variable, TermKind::Function},
                              terms_[rootOf(value)].kind);
  };
  if (operation == Operator::NotEqual && exists(left) &&
      (constantOf(right) == 0 ||
       (terms_[rootOf(left)].kind == TermKind::Object && exists(right) && rootOf(left) != rootOf(right))))
    return constant(1, boolType);
  const auto bytesInto = [&](TermId value) {
    return arrayOf(value) == value ? constant(0) : terms_[value].b;
  };
  if (isComparison(operation) && arrayOf(left) == arrayOf(right))
    return binary(operation, bytesInto(left), bytesInto(right), boolType);
  if (isPointer(right)) return std::nullopt;
  if (operation == Operator::Add) return offset(left, right);
  if (operation == Operator::Subtract)
    return offset(left, binary(Operator::Subtract, constant(0), right, indexType));
  // Rounding for alignment stays within the object.
  if (operation == Operator::And && constantOf(right).value_or(0) < 0)
    return offset(left, unknown(indexType));
  return std::nullopt;
}

} // namespace cuda_tidy
