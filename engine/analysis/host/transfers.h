#pragma once

#include "engine/analysis/host/accesses.h"

namespace cuda_tidy::host {

/// What copies and memsets do.
class Transfers {
public:
  Transfers(Run& run, Accesses& accesses, Ownership& ownership, PendingWork& work)
      : run_(run), accesses_(accesses), ownership_(ownership), work_(work) {}

  /// For the effects Copy and Fill.
  void copy(const ModelCall& call);
  /// For CopyByParameters and CopyByDescriptor.
  void copyByStructure(const ModelCall& call);
  /// For HostAccess.
  void copyOnHost(const ModelCall& call);

private:
  struct Operands {
    TermId destination = undefined;
    TermId source = undefined;
    TermId kind = undefined;
    TermId bytes = undefined;
  };

  void record(const Transfer& transfer, const Operands& operands);
  void recordOnPaths(Transfer transfer, const Operands& operands);
  /// Returns the root that the end lies in, if there is one.
  TermId describeEnd(End& end, TermId pointer);
  void moveContents(const ModelCall& call, const Operands& operands);
  void startCopy(const Operands& operands, TermId stream);

  Run& run_;
  Accesses& accesses_;
  Ownership& ownership_;
  PendingWork& work_;
};

} // namespace cuda_tidy::host
