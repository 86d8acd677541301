#pragma once

#include "engine/analysis/host/launcher.h"
#include "engine/analysis/host/transfers.h"

namespace cuda_tidy::host {

/// What the calls do that are not followed: those with a model, those of other library functions, and the
/// rest.
class ExternalCalls {
public:
  using Arguments = llvm::ArrayRef<TermId>;

  ExternalCalls(Run& run, Accesses& accesses, Ownership& ownership, PendingWork& work, Launcher& launcher)
      : run_(run), accesses_(accesses), ownership_(ownership), work_(work), launcher_(launcher),
        transfers_(run, accesses, ownership, work) {}

  /// For a model that has an effect on the host.
  TermId modelled(const Target& target, Arguments arguments);
  TermId library(const Target& target, Arguments arguments);
  TermId unseen(Arguments arguments, bool mayUseCuda, bool mayInspect);
  /// Code that was left out may have changed any variable, freed anything, or registered any memory.
  void lostCode();

  /// The address of a container's elements.
  TermId elementsOf(TermId container, Space space, TermId itemSize);

private:
  TermId unseenResult(Arguments arguments);
  [[nodiscard]] ModelCall modelCall(const Target& target, Arguments arguments);
  TermId allocate(const ModelCall& call);
  TermId size(const ModelCall& call);
  void graphCall(const ModelCall& call);
  void unplace(TermId pointer);
  /// True if there is one among the arguments.
  bool exposeCallbacks(Arguments arguments);
  /// Puts a new value at each argument that can be written through.
  void forgetOutputs(const ModelCall& call, int except = Model::absent);
  /// A result that may depend on the numbers among the arguments.
  TermId resultOf(Arguments arguments, Traits traits = 0);

  Run& run_;
  Accesses& accesses_;
  Ownership& ownership_;
  PendingWork& work_;
  Launcher& launcher_;
  Transfers transfers_;
};

} // namespace cuda_tidy::host
