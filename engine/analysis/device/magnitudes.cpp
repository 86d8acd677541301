#include "engine/analysis/device/magnitudes.h"

#include "engine/analysis/device/launches.h"
#include "engine/ir/control_flow.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::device {
namespace {

constexpr int deepestValue = 48;
constexpr size_t mostCallers = 16;
constexpr uint64_t widestBlock = 1024;
constexpr uint64_t tallestGrid = 65535;
constexpr Magnitude open{.kind = Magnitude::Open, .degree = 1};

Magnitude bounded(uint64_t most, bool isReached = true) {
  return {.kind = Magnitude::Bounded, .most = most, .isReached = isReached};
}

/// What stands for either. A value that is open on one path is open.
Magnitude larger(const Magnitude& a, const Magnitude& b) {
  return {.kind = a.kind == Magnitude::Open || b.kind == Magnitude::Open ? Magnitude::Open
                                                                         : std::max(a.kind, b.kind),
          .most = std::max(a.most, b.most),
          .degree = std::max(a.degree, b.degree),
          .hasBlockIndex = a.hasBlockIndex || b.hasBlockIndex,
          .isReached = (a.most >= b.most ? a : b).isReached};
}

Magnitude combine(Operator operation, const Magnitude& a, const Magnitude& b) {
  Magnitude result = larger(a, b);
  const bool isKnown = b.kind == Magnitude::Bounded;
  switch (operation) {
  case Operator::Multiply:
    result.kind = std::max(a.kind, b.kind);
    result.most = llvm::SaturatingMultiply(a.most, b.most);
    result.degree = std::min(a.degree + b.degree, 8);
    result.isReached = a.isReached && b.isReached;
    return result;
  case Operator::Add: result.most = llvm::SaturatingAdd(a.most, b.most); return result;
  case Operator::Maximum: return result;
  case Operator::Subtract: return a;
  case Operator::Divide:
  case Operator::ShiftRight:
    result = a;
    result.isReached = false;
    result.degree = std::min<uint8_t>(a.degree, 1);
    return result;
  case Operator::ShiftLeft:
    return isKnown && b.most < 64
               ? combine(Operator::Multiply, a, bounded(uint64_t{1} << b.most, b.isReached))
               : Magnitude();
  case Operator::Remainder:
  case Operator::And:
  case Operator::Minimum:
    if (isKnown || a.kind == Magnitude::Bounded) return bounded(isKnown ? b.most : a.most, false);
    return operation == Operator::And ? Magnitude() : b;
  default: return {};
  }
}

std::optional<uint64_t> limitOf(const Range& range) {
  return range.low >= 0 && range.high < INT32_MAX ? std::optional<uint64_t>(range.high) : std::nullopt;
}

} // namespace

Magnitude Magnitudes::of(Site value) {
  // A value that depends on itself meets the unknown that is put here.
  if (const auto [known, isNew] = known_.try_emplace({value.routine, value.op}); !isNew) return known->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Magnitude result = depth_ > deepestValue ? Magnitude() : compute(value);
  return known_[{value.routine, value.op}] = result;
}

Magnitude Magnitudes::compute(Site value) {
  const Function& function = value.function();
  const Op& op = value.get();
  const auto operand = [&](size_t index) { return of({value.routine, function.operandsOf(op)[index]}); };
  if (op.kind == OpKind::Constant)
    return bounded(op.number < 0 ? 0 - static_cast<uint64_t>(op.number) : op.number);
  if (op.type.bits != 0 && op.type.bits <= 16) return bounded((uint64_t{1} << op.type.bits) - 1, false);
  switch (op.kind) {
  case OpKind::Builtin: return ofBuiltin(*value.routine, op.number);
  case OpKind::Parameter: return ofParameter(*value.routine, op.number);
  case OpKind::Undefined:
  case OpKind::Assign:
  case OpKind::Phi:
  case OpKind::Convert: {
    Magnitude result = bounded(0);
    for (size_t index = 0; index < op.operandCount; ++index) result = larger(result, operand(index));
    return result;
  }
  case OpKind::Binary: {
    const Magnitude left = operand(0);
    return combine(op.operation, left, operand(1));
  }
  case OpKind::Call: return ofResult(value);
  case OpKind::Load:

    // A kernel's sizes often come in a structure, and its rows from a table.
    return function.runsOnHost() || variableOf(function, op) != none ? Magnitude() : open;
  default: return {};
  }
}

Magnitude Magnitudes::ofBuiltin(const Routine& routine, int64_t number) {
  const auto variable = static_cast<BuiltinVariable>(number / 3);
  const bool isOfGrid = variable == BuiltinVariable::BlockIdx || variable == BuiltinVariable::GridDim;
  const bool isIndex = variable == BuiltinVariable::BlockIdx || variable == BuiltinVariable::ThreadIdx;
  const Range size = analyses_.get<Launches>().size(
      routine, isOfGrid ? BuiltinVariable::GridDim : BuiltinVariable::BlockDim, number % 3);
  Magnitude result = bounded(isOfGrid ? tallestGrid : widestBlock, false);
  if (isOfGrid && number % 3 == 0) result = open;
  if (const std::optional<uint64_t> most = limitOf(size); most > 0U)
    result = bounded(*most - (isIndex ? 1 : 0));
  result.hasBlockIndex = variable == BuiltinVariable::BlockIdx;
  return result;
}

Magnitude Magnitudes::ofParameter(const Routine& routine, uint32_t parameter) {
  const bool isKernel = routine.function->side == Side::Kernel;
  if (isKernel)
    if (const std::optional<uint64_t> most = limitOf(analyses_.get<Launches>().argument(routine, parameter)))
      return bounded(*most);
  if (routine.callers.empty()) return open;
  Magnitude result = bounded(0);
  for (const Site call : llvm::ArrayRef(routine.callers).take_front(mostCallers)) {
    const size_t position =
        1 + parameter + (call.get().kind == OpKind::Launch ? size_t{FirstKernelArgument} : 0);
    const llvm::ArrayRef<OpId> operands = call.function().operandsOf(call.get());
    result =
        larger(result, position < operands.size() ? of({call.routine, operands[position]}) : Magnitude());
  }
  if (isKernel && result.kind == Magnitude::Unknown) return open;
  result.degree = std::min<uint8_t>(result.degree, 1);
  // The largest arguments may come from different calls.
  result.isReached &= routine.callers.size() == 1;
  return result;
}

Magnitude Magnitudes::ofResult(Site call) {
  const Target target = analyses_.program().target(call);
  if (!target.routine) return target.isLibrary() && call.function().runsOnHost() ? open : Magnitude();
  Magnitude result = bounded(0);
  forEachOp(*target.routine, [&](Site site, const Op& op) {
    if (op.kind == OpKind::Return && op.operandCount != 0)
      result = larger(result, of({site.routine, site.function().operandsOf(op).front()}));
  });
  return result;
}

} // namespace cuda_tidy::device
