#include "checks/kernel/operations.h"
#include "engine/analysis/device/views.h"
#include "engine/analysis/lost_code.h"
#include "engine/ir/control_flow.h"
#include "engine/support/text.h"
#include "engine/toolchain/limits.h"

#include <llvm/ADT/SetVector.h>

namespace cuda_tidy {
namespace {

constexpr size_t mostUsersFollowed = 64;

bool isInteger(const Op& op, int bits) {
  return op.type.bits == bits && (op.type.kind == ScalarType::Signed || op.type.kind == ScalarType::Unsigned);
}

bool isProduct(const Op& op, int bits) {
  return op.kind == OpKind::Binary && op.operation == Operator::Multiply && isInteger(op, bits);
}

bool isCast(const Function& function, OpId value) { return function.ops[value].kind == OpKind::Convert; }

/// What becomes of a 32-bit value.
struct Purpose {
  bool isIndex = false;
  bool isByteCount = false;
  /// It is kept in a member, or passed on.
  bool isKept = false;
  /// It is compared with a 32-bit size, so the code never needed more.
  bool hasNarrowBound = false;
  /// It is compared with a 64-bit size, so the code expects it to be large.
  bool meetsWideValue = false;
  /// It is a factor of a larger 32-bit product.
  bool isFactor = false;
};

bool countsBytes(const Program& program, Site user, OpId value) {
  const Op& op = user.get();
  const llvm::ArrayRef<OpId> operands = user.function().operandsOf(op);
  if (op.kind == OpKind::Binary && op.operation == Operator::Multiply)
    return llvm::any_of(operands, [&](OpId factor) { return user.function().ops[factor].isByteCount; });
  const Model* model = program.modelAt(user);
  const auto isAt = [&](int position) {
    return position >= 0 && position + 1 < op.operandCount && operands[position + 1] == value;
  };
  return op.kind == OpKind::New || (model && (isAt(model->bytes) || isAt(model->count)));
}

bool multipliesSizes(const Function& function, const Op& op) {
  return function.operand(op, 0).kind != OpKind::Constant && function.operand(op, 1).kind != OpKind::Constant;
}

Purpose purposeOf(Analyses& analyses, Site start) {
  const Function& function = start.function();
  const auto& uses = analyses.of<Uses>(*start.routine);
  Purpose purpose;
  llvm::SmallSetVector<OpId, 16> values;
  values.insert(start.op);
  for (size_t next = 0; next < std::min(values.size(), mostUsersFollowed); ++next) {
    const OpId value = values[next];
    for (const OpId user : uses.usersOf(value)) {
      const Op& op = function.ops[user];
      const Callee* callee =
          op.kind == OpKind::Call ? analyses.program().target(Site{start.routine, user}).callee : nullptr;
      purpose.isIndex |= op.kind == OpKind::Element || (callee && callee->name.ends_with("operator[]"));
      purpose.isByteCount |= countsBytes(analyses.program(), {start.routine, user}, value);
      purpose.isKept |= op.kind == OpKind::Store || op.kind == OpKind::Launch;
      const bool isBinary = op.kind == OpKind::Binary;
      const Op* other =
          isBinary ? &function.operand(op, function.operandsOf(op).front() == value ? 1 : 0) : nullptr;
      if (other && op.operation == Operator::Less) {
        const bool isNarrow = isInteger(function.unconverted(*other), 32) || other->kind == OpKind::Constant;
        (isNarrow ? purpose.hasNarrowBound : purpose.meetsWideValue) = true;
      }

      purpose.isFactor |= isProduct(op, 32) && multipliesSizes(function, op) && next == 0;
      const bool keepsSize =
          isBinary && (op.operation == Operator::Add || op.operation == Operator::Multiply ||
                       ((op.operation == Operator::Subtract || op.operation == Operator::Divide) &&
                        function.operandsOf(op).front() == value));
      if (keepsSize || llvm::is_contained({OpKind::Convert, OpKind::Assign, OpKind::Phi}, op.kind))
        values.insert(user);
    }
  }
  return purpose;
}

/// Whether the expression that the value is part of is made 64-bit afterwards.
bool isWidenedLate(Analyses& analyses, Site value) {
  return llvm::any_of(analyses.of<Uses>(*value.routine).usersOf(value.op), [&](OpId user) {
    const Op& op = value.function().ops[user];
    if (op.kind == OpKind::Convert && isInteger(op, 64)) return true;
    return (op.kind == OpKind::Convert || op.kind == OpKind::Binary) && isInteger(op, 32) &&
           isWidenedLate(analyses, {value.routine, user});
  });
}

/// Whether the function also multiplies the same two variables in 64 bits.
bool hasWideTwin(const Function& function, const Op& product) {
  const auto factorsOf = [&](const Op& op) {
    const std::array factors{&function.unconverted(function.operand(op, 0)),
                             &function.unconverted(function.operand(op, 1))};
    return std::pair(std::min(factors[0], factors[1]), std::max(factors[0], factors[1]));
  };
  return llvm::any_of(function.ops, [&](const Op& other) {
    return isProduct(other, 64) && factorsOf(other) == factorsOf(product) &&
           llvm::all_of(function.operandsOf(other), [&](OpId factor) { return isCast(function, factor); });
  });
}

/// Whether the 64-bit value is a product of two sizes, or a sum with one, or a tensor's number of elements.
bool mayBeLarge(const Program& program, Site value, int depth = 0) {
  const Function& function = value.function();
  const Op& op = value.get();
  if (const Model* model = program.modelAt(value))
    return model->effect == Effect::Size && op.operandCount == 2;
  if (depth > 4 || !isInteger(op, 64) || op.kind != OpKind::Binary || op.operation > Operator::Multiply)
    return false;
  if (isProduct(op, 64) && multipliesSizes(function, op)) return true;
  if (isProduct(op, 64) &&
      llvm::any_of(function.operandsOf(op), [&](OpId factor) { return function.ops[factor].isByteCount; }))
    return true;
  return llvm::any_of(function.operandsOf(op),
                      [&](OpId operand) { return mayBeLarge(program, {value.routine, operand}, depth + 1); });
}

struct Overflow {
  /// Null if no run of the op shows it.
  const Operation* operation = nullptr;
  Witness witness;
  TermId exact = undefined;
  /// The program's own numbers cause it.
  bool needsNoInput = false;
};

/// Nothing if the op's result fits in every run.
std::optional<Overflow> findOverflow(CheckContext& context, Site site, bool wantsAny) {
  const llvm::ArrayRef<Operation> runs = context.analyses.get<Operations>().at(site);
  const int64_t limit = rangeOfType(site.get().type).high;
  std::optional<Overflow> found = runs.empty() ? std::optional(Overflow()) : std::nullopt;
  for (const Operation& run : runs) {
    Terms& terms = run.terms();
    const TermId exact =
        site.get().kind == OpKind::Convert ? run.left() : device::productOf(terms, {run.left(), run.right()});
    const bool hasInputs = !terms.inputsIn(run.termsBehind(exact)).empty();
    if (!run.isUnlaunched() && ((hasInputs && !wantsAny) || run.rangeOf(exact).high <= limit)) continue;
    // An unsigned factor that is very large stands for a negative one.
    const auto isNegative = [&](TermId factor) {
      return factor == undefined ? Predicate::Never : terms.isLess(terms.constant(INT32_MAX), factor);
    };
    Question question{.conditions = {terms.isLess(terms.constant(limit), exact)}, .wanted = {exact}};
    question.inputs.high = int64_t{1} << 33;
    if (site.get().kind != OpKind::Convert)
      question.conditions.push_back(terms.predicates.negation(
          terms.predicates.either(isNegative(run.left()), isNegative(run.right()))));
    if (std::optional<Witness> witness = run.findWitness(question)) {
      found = {.operation = &run, .witness = std::move(*witness), .exact = exact, .needsNoInput = !hasInputs};
      if (!hasInputs) break;
    } else if (!found && (run.isUnlaunched() || terms[exact].has(HasUnknown | HasExternal) ||
                          (hasInputs && llvm::any_of(terms.variablesIn(exact), [&](TermId each) {
                             return terms[each].kind == TermKind::Iteration;
                           })))) {
      found.emplace();
    }
  }
  return found;
}

void report(CheckContext& context, Site site, const Overflow& overflow, const char* subject,
            const char* result, const char* help, bool needsAnySize) {
  const int64_t limit = rangeOfType(site.get().type).high;
  const std::string message =
      overflow.operation
          ? text("{0}{1} is {2}, so the {3} wraps around",
                 overflow.operation->describe(context, overflow.witness, overflow.exact), subject,
                 *overflow.witness.evaluate(overflow.operation->terms(), overflow.exact), result)
          : text("once {0} passes {1}, the {2} wraps around", subject, limit, result);
  Finding finding = findingAt(site, Severity::Warning, message, help);
  if (overflow.operation) overflow.operation->addLaunchNote(finding);
  context.report(std::move(finding), needsAnySize);
}

/// Whether the product is a block's index times a constant, so that it numbers the grid's threads.
bool countsThreads(const Operation& run, TermId product) {
  const llvm::SmallVector<TermId> variables = run.terms().variablesIn(product);
  return variables.size() == 1 && run.terms()[variables.front()].kind == TermKind::Builtin;
}

/// The most that a factor can be on any GPU.
int64_t largestOf(const Function& function, const Op& factor) {
  const Op& op = function.unconverted(factor);
  if (op.kind == OpKind::Constant) return std::min<int64_t>(op.number, INT32_MAX);
  if (op.kind != OpKind::Builtin) return INT32_MAX;
  const auto variable = static_cast<BuiltinVariable>(op.number / 3);
  const LaunchLimits limits = widestLaunchLimits();
  return (variable == BuiltinVariable::BlockIdx || variable == BuiltinVariable::GridDim
              ? limits.grid
              : limits.block)[op.number % 3];
}

void checkProduct(CheckContext& context, Site site) {
  const Function& function = site.function();
  const Purpose purpose = purposeOf(context.analyses, site);
  if (!purpose.isIndex && !purpose.isByteCount) return;
  const auto [left, right] = std::pair(largestOf(function, function.operand(site.get(), 0)),
                                       largestOf(function, function.operand(site.get(), 1)));
  if (std::max(left, right) <= UINT16_MAX && left * right <= INT32_MAX) return;
  const bool hasTwoSizes = multipliesSizes(function, site.get());
  const bool hasTwin = hasTwoSizes && hasWideTwin(function, site.get());
  const bool isAskedFor =
      context.isAskedFor && isWidenedLate(context.analyses, site) && (hasTwoSizes || purpose.meetsWideValue);
  const bool mayMatter =
      hasTwin || (((context.wantsAnySize && hasTwoSizes) || purpose.meetsWideValue || isAskedFor) &&
                  !purpose.hasNarrowBound && !purpose.isFactor);
  const std::optional<Overflow> overflow = findOverflow(context, site, mayMatter);
  if (!overflow || !(overflow->needsNoInput || mayMatter)) return;
  const bool isExpected =
      overflow->needsNoInput || hasTwin || isAskedFor ||
      (purpose.meetsWideValue && overflow->operation && countsThreads(*overflow->operation, overflow->exact));
  report(context, site, *overflow, "this 32-bit product", purpose.isIndex ? "index" : "byte count",
         "cast the first factor to size_t or int64_t", !isExpected);
}

void checkNarrowing(CheckContext& context, Site site) {
  const Function& function = site.function();
  const bool isLarge =
      context.wantsAnySize &&
      mayBeLarge(context.analyses.program(),
                 {site.routine, sourceOf(function, function.operandsOf(site.get()).front())});
  const Purpose purpose = purposeOf(context.analyses, site);
  if (!purpose.isIndex && !purpose.isByteCount && !purpose.isKept) return;
  const std::optional<Overflow> overflow = findOverflow(context, site, isLarge);
  // Data is often cut down to its low bits on purpose.
  const bool isCertain = overflow && overflow->needsNoInput &&
                         (purpose.isIndex || purpose.isByteCount ||
                          overflow->operation->terms()[overflow->exact].has(IsByteCount));
  if (overflow && (isCertain || isLarge))
    report(context, site, *overflow, "this 64-bit size", "32-bit copy",
           "keep it in 64 bits, or test it first", !isCertain);
}

void run(CheckContext& context) {
  const Program& program = context.analyses.program();
  llvm::DenseSet<Symbol> seen;
  for (const Routine* routine :
       llvm::concat<const Routine* const>(program.reportedHostCode(), program.reportedDeviceCode())) {
    // A header's helper is judged where it is used, since its callers bound its arguments.
    if (routine->function->isPattern || context.analyses.get<LostCode>().mayPrecede(*routine) ||
        (routine->callers.empty() && program.hasUsedTwin(*routine)) ||
        !seen.insert(device::placeOf(routine->facts(), routine->function->span)).second)
      continue;
    forEachOp(*routine, [&](Site site, const Op& op) {
      if (!op.span || !isInteger(op, 32)) return;
      if (isProduct(op, 32)) checkProduct(context, site);
      if (op.kind == OpKind::Convert && isInteger(routine->function->operand(op, 0), 64))
        checkNarrowing(context, site);
    });
  }
}

const RegisterCheck registration({
    .name = "index-overflow",
    .summary = "an index or a byte count is computed in 32 bits, and does not fit",
    .page =
        R"(A 64-bit result does not make the arithmetic 64-bit. The product wraps first, so a large input is read from the wrong
place, or gets too small a buffer.

```cuda bad
__global__ void copyRow(const float* in, float* out, int columns) {
  const int row = blockIdx.x;
  out[row * columns] = in[size_t(row) * columns];
}
```

```cuda good
__global__ void copyRow(const float* in, float* out, int columns) {
  const int row = blockIdx.x;
  out[size_t(row) * columns] = in[size_t(row) * columns];
}
```

It reports a 32-bit product that ends up in an index, an offset or a byte count, on the host or in a kernel, where:

- the program's own numbers make it overflow, or make a 64-bit size lose its upper half; or
- the same function multiplies the same two values in 64 bits; or
- it numbers a grid's threads, is compared with a 64-bit count, and a launch lets the grid grow that far.

The code seldom shows how large its sizes get, and most other products count things that never come near 32 bits, such as
attention heads. Naming this check under `checks` adds those whose result is then made 64-bit, as in
`rows * columns * sizeof(float)`. [any-size](any-size.md) reports them all, unless a test or a launch keeps them small.
)",
    .run = run,
    .readsDeviceCode = true,
    .feedsAnySize = true,
});

} // namespace
} // namespace cuda_tidy
