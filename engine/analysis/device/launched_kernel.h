#pragma once

#include "engine/analysis/core/rewriter.h"
#include "engine/analysis/core/witness.h"
#include "engine/analysis/device/trace.h"
#include "engine/analysis/host/events.h"

namespace cuda_tidy::device {

/// Where an access lies, in the launch's terms.
struct Extent {
  /// From the start of the variable or the allocation, and the size of that.
  TermId offset = undefined;
  TermId bytes = undefined;
  /// A shared, device or local variable; null for what the host passed.
  const TracedVariable* variable = nullptr;
  host::Pointee memory;
};

/// A kernel's trace in the terms of one launch. A thread, its block and each loop's iteration become
/// variables, for which a witness picks values along with the host's inputs.
class LaunchedKernel {
public:
  /// The launch's definition is known.
  LaunchedKernel(Analyses& analyses, const host::Launch& launch);
  LaunchedKernel(Trace& trace, const host::Launch& launch);
  LaunchedKernel(const LaunchedKernel&) = delete;
  LaunchedKernel& operator=(const LaunchedKernel&) = delete;

  TermId term(TermId inKernel) { return rewriter_.term(inKernel); }
  Predicate condition(Predicate inKernel) { return rewriter_.condition(inKernel); }

  /// The host's pointers that the access goes through, each with the paths and threads that use it.
  llvm::SmallVector<Alternative, 2> hostPointersOf(const Event& access);
  /// Nothing if it is not known what the access lies in, or how large that is.
  std::optional<Extent> extentOf(const Event& access);
  /// Looks for inputs with which the launch is made and accepted, and a thread that gets to the event, where
  /// the question's conditions hold.
  std::optional<Witness> findWitness(const Event& event, Question question, bool ignoresLimits = false);
  /// What must hold for a thread to exist and to get to the event. Call it after the terms that are asked
  /// about were built.
  llvm::SmallVector<Predicate, 8> conditionsFor(const Event& event);
  /// Bounds on a value of the launch's, for the threads that get to the event.
  Range rangeAt(const Event& event, TermId value);
  /// The variable for an axis of threadIdx or blockIdx.
  TermId indexOf(BuiltinVariable variable, size_t axis);
  /// The block's or the grid's size along the axis of an index variable.
  [[nodiscard]] TermId sizeAlong(TermId index) const;
  /// Whether a kernel's term is the address of an object that was passed by value.
  [[nodiscard]] bool isObjectParameter(TermId base) const;
  /// Rewrites terms into those of a second thread.
  Rewriter otherThread(bool isInSameBlock);
  /// False for a kernel that nothing in sight launches. Its shape is then unknown, and only its first thread
  /// is run.
  [[nodiscard]] bool hasLaunch() const { return static_cast<bool>(launch.path.site); }

  const host::Launch& launch;
  Trace& trace;
  Terms& terms;

private:
  std::optional<TermId> replace(TermId inKernel);
  TermId loaded(const Term& load);
  std::optional<TermId> maskedData(const Term& masked);
  TermId carried(TermId inKernel);
  /// What each iteration adds, if that is the same in all of them.
  std::optional<TermId> strideOf(TermId carried, TermId next);
  [[nodiscard]] bool changesInLoop(TermId value, int64_t loop, int& visits) const;
  TermId iterationOf(int64_t loop);
  Predicate isIterationReached(uint32_t loop);

  Rewriter rewriter_;
  /// By loop: that the values which it carries do not wrap around.
  llvm::DenseMap<int64_t, llvm::SmallVector<Predicate, 2>> staysInRange_;
};

/// In 64 bits.
TermId productOf(Terms& terms, llvm::ArrayRef<TermId> factors);

} // namespace cuda_tidy::device
