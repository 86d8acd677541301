#include "checks/wording.h"
#include "engine/analysis/device/magnitudes.h"
#include "engine/analysis/device/views.h"
#include "engine/analysis/lost_code.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"
#include "engine/support/text.h"

#include <llvm/ADT/SetVector.h>

namespace cuda_tidy::device {
namespace {

constexpr size_t mostUsersFollowed = 64;
constexpr int deepestSum = 8;

bool isInteger(const Op& op, int bits) {
  return op.type.bits == bits && (op.type.kind == ScalarType::Signed || op.type.kind == ScalarType::Unsigned);
}

bool isWidening(const Function& function, const Op& op) {
  return op.kind == OpKind::Convert && isInteger(op, 64) && isInteger(function.operand(op, 0), 32);
}

/// What becomes of a widened value.
struct Purpose {
  bool isIndex = false;
  bool isByteCount = false;
  /// It is compared with a 32-bit size, so the code never needed more.
  bool hasNarrowBound = false;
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

Purpose purposeOf(Analyses& analyses, Site widening) {
  const Function& function = widening.function();
  const auto& uses = analyses.of<Uses>(*widening.routine);
  Purpose purpose;
  llvm::SmallSetVector<OpId, 16> values;
  values.insert(widening.op);
  for (size_t next = 0; next < std::min(values.size(), mostUsersFollowed); ++next) {
    const OpId value = values[next];
    for (const OpId user : uses.usersOf(value)) {
      const Op& op = function.ops[user];
      purpose.isIndex |= op.kind == OpKind::Element;
      purpose.isByteCount |= countsBytes(analyses.program(), {widening.routine, user}, value);
      if (op.kind == OpKind::Binary && op.operation == Operator::Less &&
          function.operandsOf(op).front() == value) {
        const Op& bound = function.operand(op, 1);
        purpose.hasNarrowBound |=
            isWidening(function, bound) ||
            (bound.kind == OpKind::Constant && bound.number > 0 && bound.number <= INT32_MAX);
      }
      if (llvm::is_contained({OpKind::Binary, OpKind::Convert, OpKind::Assign, OpKind::Phi}, op.kind) &&
          isInteger(op, 64))
        values.insert(user);
    }
  }
  return purpose;
}

struct Product {
  Site site;
  /// It is kept in a 32-bit variable before it is widened.
  bool isStored = false;
};

/// Finds the 32-bit products that a sum is made of.
void findProducts(Analyses& analyses, Product sum, llvm::SmallVectorImpl<Product>& products, int depth = 0) {
  const Routine& routine = *sum.site.routine;
  const Function& function = *routine.function;
  const Op& op = sum.site.get();
  if (depth > deepestSum || !isInteger(op, 32)) return;
  if (op.kind == OpKind::Binary && op.operation == Operator::Multiply) {
    products.push_back(sum);
  } else if (op.kind == OpKind::Convert ||
             (op.kind == OpKind::Binary && op.operation <= Operator::Subtract)) {
    for (const OpId operand : function.operandsOf(op))
      findProducts(analyses, {{&routine, operand}, sum.isStored}, products, depth + 1);
  } else if (op.kind == OpKind::Binary &&
             (op.operation == Operator::Divide || op.operation == Operator::ShiftRight)) {
    findProducts(analyses, {{&routine, function.operandsOf(op).front()}, sum.isStored}, products, depth + 1);
  } else if (op.kind == OpKind::Assign) {
    findProducts(analyses, {.site = {&routine, function.operandsOf(op).front()}, .isStored = true}, products,
                 depth + 1);
  }
}

void checkWidening(CheckContext& context, Site widening) {
  llvm::SmallVector<Product> products;
  findProducts(context.analyses,
               {.site = {widening.routine, widening.function().operandsOf(widening.get()).front()}},
               products);
  if (products.empty()) return;
  const Purpose purpose = purposeOf(context.analyses, widening);
  if (!purpose.isIndex && !purpose.isByteCount) return;
  for (const auto& [product, isStored] : products) {
    const Magnitude size = context.analyses.get<Magnitudes>().of(product);
    const uint64_t limit = product.get().type.kind == ScalarType::Signed ? INT32_MAX : UINT32_MAX;
    const bool overflows = size.kind == Magnitude::Bounded && size.isReached && size.most > limit;
    const bool canOverflow = size.kind == Magnitude::Open && !isStored && !purpose.hasNarrowBound &&
                             (size.degree >= 2 || size.hasBlockIndex);
    if (!overflows && !canOverflow) continue;
    Finding finding =
        findingAt(product, Severity::Warning,
                  text("this product is computed in 32 bits and widened only afterwards, so the {0} {1}",
                       purpose.isIndex ? "index" : "byte count",
                       overflows ? text("wraps around: the product reaches {0}", size.most)
                                 : text("wraps around once it passes {0}", limit)),
                  "cast the first factor to size_t or int64_t");
    if (isStored) addNote(finding, widening.location(), "it is widened here");
    return context.report(std::move(finding));
  }
}

void run(CheckContext& context) {
  const Program& program = context.analyses.program();
  llvm::DenseSet<Symbol> seen;
  for (const Routine* routine :
       llvm::concat<const Routine* const>(program.reportedHostCode(), program.reportedDeviceCode())) {
    // A header's helper is judged where it is used, since its callers bound its arguments.
    if (routine->function->isPattern || context.analyses.get<LostCode>().mayPrecede(*routine) ||
        (routine->callers.empty() && program.hasUsedTwin(*routine)) ||
        !seen.insert(placeOf(routine->facts(), routine->function->span)).second)
      continue;
    forEachOp(*routine, [&](Site site, const Op& op) {
      if (isWidening(*routine->function, op)) checkWidening(context, site);
    });
  }
}

const RegisterCheck registration({
    .name = "index-overflow",
    .summary = "a product of sizes or block indices is computed in 32 bits and widened only afterwards",
    .page =
        R"(A 64-bit result does not make the arithmetic 64-bit. The product wraps first, so a large input is read from the wrong
place, or gets too small a buffer.

```cuda bad
__global__ void scale(float* values, size_t count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= 2;
}
```

```cuda good
__global__ void scale(float* values, size_t count) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= 2;
}
```

It reports a product that ends up in an index or a byte count, if the program's own numbers make it overflow, or if it
multiplies a block index or two sizes that come from outside.

It stays quiet for:

- code that is 32-bit throughout, such as `int i = blockIdx.x * blockDim.x + threadIdx.x`;
- factors that every caller and launch keeps small, and one size times a constant;
- an index that is compared with a 32-bit size.

The check is off by default. The code seldom shows how large its sizes get, and on real projects most of these
products count things that never come near 32 bits, such as attention heads. Turn it on with `checks: index-overflow`
in code that is meant for arrays of billions of elements.
)",
    .run = run,
    .onByDefault = false,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::device
