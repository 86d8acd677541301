// Grid-stride loops that are right only while each thread makes one pass.

#include "checks/launch/faults.h"
#include "engine/analysis/device/index_forms.h"
#include "engine/support/text.h"

namespace cuda_tidy::host {
namespace {

using device::areEqual;
using device::Event;
using device::EventKind;

class LoopJudge {
public:
  LoopJudge(CheckContext& context, device::LaunchedKernel& kernel, uint32_t loop)
      : context_(context), kernel_(kernel), trace_(kernel.trace), terms_(kernel.trace.terms), loop_(loop) {}

  void run() {
    const TermId blockDim = terms_.builtin(BuiltinVariable::BlockDim, 0);
    const TermId blockIdx = terms_.builtin(BuiltinVariable::BlockIdx, 0);
    const TermId position =
        terms_.binary(Operator::Add, terms_.binary(Operator::Multiply, blockIdx, blockDim, unsignedType),
                      terms_.builtin(BuiltinVariable::ThreadIdx, 0), unsignedType);
    for (const auto& [variable, site] : trace_.loops[loop_].carried) {
      const Term next = terms_[terms_.unconverted(terms_[variable].b)];
      if (!areEqual(terms_, terms_[variable].a, position) || !next.is(Operator::Add) ||
          terms_.unconverted(next.a) != variable)
        continue;
      index_ = variable;
      const std::optional<Polynomial> stride = polynomialOf(terms_, next.b);
      const Term only = terms_[terms_.unconverted(next.b)];
      if (only.kind == TermKind::Builtin && only.number % 3 == 0) return judgeStride(site, only);
      if (!stride || stride->size() != 1 || stride->begin()->second != 1 ||
          stride->begin()->first.size() != 2)
        continue;
      judgeReturns();
      return judgePointers();
    }
  }

private:
  /// With a launch, the inputs and the thread that make a second pass; nothing if none does.
  std::optional<std::string> secondPass(Predicate condition = Predicate::Always) {
    const bool isKnown =
        kernel_.hasLaunch() && !kernel_.terms[kernel_.launch.grid[0]].has(HasUnknown | HasExternal);
    if (!isKnown) return "";
    Event start = trace_.events[trace_.loops[loop_].begin];
    llvm::SmallVector<TermId> bounds = terms_.predicates.testsOf(trace_.loops[loop_].repeats);
    llvm::erase_if(bounds, [&](TermId test) { return !isBoundTest(test); });
    if (bounds.empty()) return std::nullopt;
    const Term bound = terms_[bounds.front()];
    if (kernel_.terms[kernel_.term(bound.b)].has(HasUnknown | HasExternal)) return "";
    start.loop = trace_.loops[loop_].parent;
    const TermId first = kernel_.term(terms_[index_].a);
    const TermId stride = kernel_.term(terms_[terms_.unconverted(terms_[index_].b)].b);
    Terms& terms = kernel_.terms;
    const TermId second = terms.binary(Operator::Add, terms.convert(first, indexType),
                                       terms.convert(stride, indexType), indexType);
    const std::optional<Witness> witness = kernel_.findWitness(
        start, {.conditions = {terms.isLess(second, kernel_.term(bound.b)), condition,
                               terms.isLess(kernel_.term(bound.b), terms.constant(mostOrdinaryElements))}});
    return witness ? std::optional(withInputs(context_, kernel_.launch, *witness, kernel_.term(bound.b)))
                   : std::nullopt;
  }

  [[nodiscard]] bool isBoundTest(TermId test) const {
    return terms_[test].is(Operator::Less) && terms_.unconverted(terms_[test].a) == index_;
  }

  void report(Site site, const std::string& message, std::string help) {
    Event event = trace_.events[trace_.loops[loop_].begin];
    event.site = site;
    if (site.get().span)
      context_.report(findingInKernel(context_, kernel_, event, Severity::Warning, message, std::move(help)),
                      /*needsAnySize=*/false);
  }

  void judgeStride(Site site, const Term& stride) {
    const TermId blockIdx = terms_.builtin(BuiltinVariable::BlockIdx, 0);
    const llvm::SmallVector<TermId> tests = terms_.predicates.testsOf(trace_.loops[loop_].repeats);
    // Each block may have an end of its own.
    const bool sharesEnd = llvm::any_of(tests, [&](TermId test) {
      return isBoundTest(test) && terms_[terms_.unconverted(terms_[test].b)].kind == TermKind::Input &&
             !terms_.contains(terms_[test].b, blockIdx);
    });
    const bool isBlockSize = static_cast<BuiltinVariable>(stride.number / 3) == BuiltinVariable::BlockDim;
    const TermId omitted = isBlockSize ? kernel_.launch.grid[0] : kernel_.launch.block[0];
    if (!sharesEnd || !kernel_.hasLaunch() || kernel_.terms[omitted].has(HasUnknown | HasExternal)) return;
    if (const auto inputs = secondPass(kernel_.terms.isLess(kernel_.terms.constant(1), omitted)))
      report(
          site,
          *inputs +
              "this loop starts at the thread's place in the grid but steps by less than the grid, so several threads handle each element",
          "step by blockDim.x * gridDim.x");
  }

  void judgeReturns() {
    for (const Event& leaving : trace_.returnsInLoops) {
      if (!llvm::is_contained(trace_.loopsAround(leaving), loop_)) continue;
      // A search stores what it found and stops.
      const auto storesResult = [&](const Event& access) {
        return access.kind != EventKind::Read && !terms_.contains(access.address, index_) &&
               terms_.predicates.implies(access.reach, leaving.reach);
      };
      const Predicate own =
          terms_.predicates.given(leaving.reach, trace_.events[trace_.loops[loop_].begin].reach);
      const auto testsElement = [&](TermId test) {
        const Term term = terms_[test];
        return terms_.contains(test, index_) && (term.has(HasUnknown) || !term.is(Operator::Less));
      };
      if (llvm::none_of(terms_.predicates.testsOf(own), testsElement) ||
          llvm::any_of(trace_.accesses, storesResult))
        continue;
      if (const auto inputs = secondPass())
        report(
            leaving.site,
            *inputs +
                "this return ends a grid-stride loop for one element's sake, so the thread's later elements are never processed",
            "use continue");
    }
  }

  void judgePointers() {
    for (const auto& [variable, site] : trace_.loops[loop_].carried) {
      const Term next = terms_[terms_[variable].b];
      if (next.kind != TermKind::Offset || next.a != variable || !terms_.contains(next.b, index_)) continue;
      if (const auto inputs = secondPass())
        return report(
            site,
            *inputs +
                "this moves the pointer by one element's offset inside a grid-stride loop, so the next element adds its offset to that one",
            "leave the pointer as it is, and put the sum in a new variable");
    }
  }

  CheckContext& context_;
  device::LaunchedKernel& kernel_;
  device::Trace& trace_;
  Terms& terms_;
  uint32_t loop_;
  TermId index_ = undefined;
};

} // namespace

void checkGridStrideLoops(CheckContext& context, device::LaunchedKernel& kernel) {
  for (uint32_t loop = 0; loop < kernel.trace.loops.size(); ++loop)
    if (kernel.trace.loops[loop].parent == none) LoopJudge(context, kernel, loop).run();
}

} // namespace cuda_tidy::host
