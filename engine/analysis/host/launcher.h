#pragma once

#include "engine/analysis/host/accesses.h"

namespace cuda_tidy::host {

/// What launches do to the host's memory. The kernel's trace is read only where its arguments give cause.
class Launcher {
public:
  Launcher(Run& run, Accesses& accesses, Ownership& ownership, PendingWork& work)
      : run_(run), accesses_(accesses), ownership_(ownership), work_(work) {}

  /// For a Launch op.
  void launch(llvm::ArrayRef<TermId> operands);
  void launch(const ModelCall& call);
  void setAttribute(const ModelCall& call);

private:
  Launch launchOf(TermId kernel);
  std::array<TermId, 3> shapeOf(TermId shape);
  /// `address` holds the value of the kernel's next parameter.
  TermId argumentAt(TermId address, const Launch& launch);
  void start(Launch launch, TermId stream);
  /// The roots of what the arguments lead to now.
  llvm::SmallVector<TermId> objectsPassed(const Launch& launch);
  void followAccesses(const Launch& launch, TermId stream);

  Run& run_;
  Accesses& accesses_;
  Ownership& ownership_;
  PendingWork& work_;
  struct Limit {
    llvm::SmallVector<Site, 1> calls;
    Predicate isSet = Predicate::Never;
    TermId bytes = undefined;
  };
  llvm::DenseMap<const Callee*, Limit> limits_;
};

} // namespace cuda_tidy::host
