#include "checks/memory/evidence.h"
#include "checks/witness_text.h"
#include "engine/analysis/device/index_forms.h"
#include "engine/analysis/device/launched_kernels.h"

namespace cuda_tidy::device {
namespace {

/// Much code needs some least size without saying so.
constexpr int64_t leastOrdinarySize = 64;

/// An index that can get this far past its array is limited by nothing in the code.
constexpr int64_t farPast = 1 << 16;
constexpr size_t mostSearches = 100;

const char* verbOf(const Event& access) { return access.kind == EventKind::Read ? "reads" : "writes"; }

class BoundsJudge {
public:
  BoundsJudge(CheckContext& context, LaunchedKernel& kernel)
      : context_(context), kernel_(kernel), terms_(kernel.terms) {}

  void run() {
    llvm::DenseSet<std::tuple<TermId, Predicate, uint32_t>> seen;
    for (const Event& access : kernel_.trace.accesses) {
      const TermId base = kernel_.trace.baseOf(access.address);
      if (access.bytes == 0 || reported_.contains(base) ||
          !seen.insert({access.address, access.reach, access.bytes}).second)
        continue;
      if (searches_ > mostSearches)
        return context_.analyses.partial.note(*kernel_.trace.root,
                                              "it has too many accesses to judge their bounds");
      const std::optional<Extent> extent = kernel_.extentOf(access);
      if (extent ? judgeExtent(access, *extent) : judgeRoundedGrid(access)) reported_.insert(base);
    }
  }

private:
  /// The inputs that the offset rests on, also through the tests that bound its indices.
  llvm::SmallVector<TermId> inputsBehind(const Event& access, TermId offset) {
    llvm::SmallVector<TermId> indices = terms_.variablesIn(offset);
    llvm::erase_if(indices, [&](TermId each) { return terms_[each].isInput(); });
    llvm::SmallVector<TermId> values = termsBehind(kernel_, access);
    llvm::erase_if(values, [&](TermId test) {
      return llvm::none_of(indices, [&](TermId index) { return terms_.contains(test, index); });
    });
    values.push_back(offset);
    return terms_.inputsIn(values);
  }

  bool isPlainlyInside(const Event& access, const Extent& extent) {
    const Range offset = kernel_.rangeAt(access, extent.offset);
    return offset.low >= 0 && offset.high <= kernel_.launch.rangeOf(extent.bytes).low - access.bytes;
  }

  Predicate liesOutside(const Event& access, const Extent& extent, int64_t margin) {
    const TermId end =
        terms_.binary(Operator::Add, extent.offset, terms_.constant(access.bytes - margin), indexType);
    return terms_.predicates.either(terms_.isLess(extent.bytes, end),
                                    terms_.isLess(extent.offset, terms_.constant(-margin)));
  }

  std::optional<Witness> find(const Event& access, Question question, llvm::ArrayRef<TermId> sizes) {
    ++searches_;
    for (const TermId size : sizes)
      if (terms_[size].type.bits > 8)
        question.conditions.push_back(terms_.isLess(terms_.constant(leastOrdinarySize - 1), size));
    return kernel_.findWitness(access, std::move(question));
  }

  bool judgeExtent(const Event& access, const Extent& extent) {
    // A launch that gives no dynamic shared memory is launch-config's.
    if (terms_[extent.bytes].has(HasUnknown) || terms_.constantOf(extent.bytes) == 0 ||
        isPlainlyInside(access, extent))
      return false;
    const llvm::SmallVector<TermId> sizes = terms_.inputsIn(extent.bytes);
    const llvm::SmallVector<TermId> inputs = inputsBehind(access, extent.offset);
    // Sizes that the code does not relate to each other are its callers' to keep in step.
    if (!sizes.empty() && sizes != inputs) return false;
    Question question{.conditions = {liesOutside(access, extent, 0)},
                      .wanted = {extent.offset, extent.bytes}};
    // A byte count that wraps around is index-overflow's.
    if (!sizes.empty())
      question.conditions.push_back(terms_.isLess(productOf(terms_, llvm::ArrayRef(sizes).take_front(2)),
                                                  terms_.constant(mostOrdinaryElements)));
    const std::optional<Witness> witness = find(access, std::move(question), sizes);
    if (!witness) return false;
    const bool needsAnySize =
        sizes.empty() && !inputs.empty() &&
        (!terms_.inputsIn(extent.offset).empty() ||
         llvm::any_of(terms_.variablesIn(extent.offset),
                      [&](TermId each) {
                        return terms_[each].kind == TermKind::Iteration && terms_[each].number >= 0;
                      }) ||
         kernel_.findWitness(access, {.conditions = {liesOutside(access, extent, farPast)}},
                             /*ignoresLimits=*/true));
    const int64_t offset = *witness->evaluate(terms_, extent.offset);
    const int64_t bytes = *witness->evaluate(terms_, extent.bytes);
    const std::string name =
        extent.variable ? text("'{0}'", sourceText(context_, extent.variable->name)) : "its buffer";
    const bool isCertain = terms_.inputsIn(termsBehind(kernel_, access)).empty() && inputs.empty() &&
                           kernel_.hasLaunch() &&
                           llvm::none_of(terms_.variablesIn(extent.offset),
                                         [&](TermId each) { return terms_[each].number < 0; });
    Finding finding = findingInKernel(
        context_, kernel_, access, isCertain ? Severity::Error : Severity::Warning,
        text("{0}{1} {2} element {3} of {4}, which holds {5}",
             withInputs(context_, kernel_.launch, *witness, inputs), threadOf(kernel_, *witness),
             verbOf(access), llvm::divideFloorSigned(offset, access.bytes), name, bytes / access.bytes),
        offset < 0 ? "skip the access at the lower edge, or clamp its index"
                   : "test the index against the size first, or make the array larger");
    if (extent.variable)
      addNote(finding, extent.variable->name, "it is declared here");
    else
      host::addOriginNote(finding, context_, extent.memory, "the buffer");
    context_.report(std::move(finding), needsAnySize);
    return true;
  }

  /// With no allocation in sight, a grid that is rounded up shows how many elements there are.
  bool judgeRoundedGrid(const Event& access) {
    if (!kernel_.hasLaunch() || kernel_.trace.terms[access.address].has(PointsToObject | PointsToShared))
      return false;
    for (size_t axis = 0; axis < 3; ++axis) {
      const TermId count = roundedUpFrom(terms_, kernel_.launch.grid[axis], kernel_.launch.block[axis]);
      const TermId thread = kernel_.indexOf(BuiltinVariable::ThreadIdx, axis);
      const TermId block = kernel_.indexOf(BuiltinVariable::BlockIdx, axis);
      if (count == undefined || terms_.constantOf(thread)) continue;
      bool isExact = true;
      const TermId offset = terms_.bytesFromRoot(kernel_.term(access.address), isExact);
      const TermId stride = strideIn(terms_, offset, thread);
      if (stride == undefined || terms_.constantOf(stride) == 0 ||
          !areEqual(terms_, strideIn(terms_, offset, block),
                    productOf(terms_, {stride, kernel_.launch.block[axis]})))
        continue;
      // A guard on another size may be on one that is always equal.
      const llvm::SmallVector<TermId> sizes = terms_.inputsIn(count);
      const auto hasOtherBound = [&](TermId test) {
        return terms_.contains(test, block) && !std::ranges::includes(sizes, terms_.inputsIn(test));
      };
      if (sizes.empty() ||
          llvm::any_of(terms_.predicates.testsOf(kernel_.condition(access.reach)), hasOtherBound))
        continue;
      const TermId index =
          terms_.binary(Operator::Add, productOf(terms_, {block, kernel_.launch.block[axis]}),
                        terms_.convert(thread, indexType), indexType);
      // One further element may be meant, as in a table of offsets.
      const std::optional<Witness> witness =
          find(access, {.conditions = {terms_.isLess(count, index)}, .wanted = {count}}, sizes);
      if (!witness) continue;
      context_.report(
          findingInKernel(
              context_, kernel_, access, Severity::Warning,
              text(
                  "{0}{1} {2} element {3} of {4}, because the grid is rounded up and nothing stops the extra threads",
                  withInputs(context_, kernel_.launch, *witness, count), threadOf(kernel_, *witness),
                  verbOf(access), *witness->evaluate(terms_, index), *witness->evaluate(terms_, count)),
              "test the index against the size before the access"),
          /*needsAnySize=*/false);
      return true;
    }
    return false;
  }

  CheckContext& context_;
  LaunchedKernel& kernel_;
  Terms& terms_;
  /// One finding for each array is enough.
  llvm::DenseSet<TermId> reported_;
  size_t searches_ = 0;
};

void run(CheckContext& context) {
  for (LaunchedKernel& kernel : context.analyses.get<LaunchedKernels>().all)
    BoundsJudge(context, kernel).run();
}

const RegisterCheck registration({
    .name = "out-of-bounds",
    .summary = "a kernel reads or writes outside a global, shared, constant or local array",
    .page =
        R"(An access just past an array seldom fails. It reads or overwrites its neighbour, and only for some sizes. A finding names
the sizes, the block and the thread.

```cuda bad
__global__ void clear(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

cudaError_t reset(float* values, int count) {
  clear<<<(count + 255) / 256, 256>>>(values);
  return cudaGetLastError();
}
```

```cuda good
__global__ void clear(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 0;
}

cudaError_t reset(float* values, int count) {
  clear<<<(count + 255) / 256, 256>>>(values, count);
  return cudaGetLastError();
}
```

The bound comes from the array's type, the allocation, the launch's dynamic shared memory, or the size that the grid is
rounded up from. A kernel with no launch in sight is judged for its first thread. It is an error if no input matters.

It stays quiet for:

- sizes that a test on the host rules out, such as a check that the size is a multiple of the block;
- sizes under 64, and an index and an allocation that rest on different inputs;
- an index that is read from memory, unless a mask gives its range;
- an array that is a member of a struct.

A fixed array whose index grows with an unchecked size is reported by [any-size](any-size.md).
)",
    .run = run,
    .readsDeviceCode = true,
    .feedsAnySize = true,
});

} // namespace
} // namespace cuda_tidy::device
