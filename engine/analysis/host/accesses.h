#pragma once

#include "engine/analysis/host/ownership.h"
#include "engine/analysis/host/pending_work.h"

namespace cuda_tidy::host {

/// What reading, writing and freeing memory does to all that is known of it, and which of those are events.
class Accesses {
public:
  Accesses(Run& run, Ownership& ownership, PendingWork& work)
      : run_(run), ownership_(ownership), work_(work) {}

  void byHost(TermId address, bool writes, int argument = Model::absent);
  /// A function of the CUDA libraries is given these.
  void byApi(llvm::ArrayRef<TermId> arguments);
  void markWritten(TermId pointer, bool byKernel = false);
  /// If the host next reads `onHost`, the transfer that was last recorded brought back the results in
  /// `onDevice`.
  void expectResults(TermId onHost, TermId onDevice);

  void store(TermId address, TermId value);
  void copy(TermId destination, TermId source, Memory::Extent extent = Memory::Extent::Object);
  /// The contents become parts of `contents`, or else unknown.
  void forget(TermId address, Memory::Extent extent = Memory::Extent::Object, TermId contents = undefined);
  /// Code that is not followed may now change and free all that the pointers lead to.
  void expose(llvm::ArrayRef<TermId> pointers);

  TermId addressOfGlobal(uint32_t index);
  void forgetGlobals();

  void free(TermId pointer, Family family);
  /// A graph that allocates makes the same addresses live again each time that it runs.
  void reviveGraphMemory();
  void endLifetime(TermId variable);

private:
  /// Whether other code can see the memory, or it is not known which element is meant.
  bool isShared(TermId address);

  Run& run_;
  Ownership& ownership_;
  PendingWork& work_;
  llvm::DenseMap<const Global*, TermId> globals_;
  std::vector<TermId> globalRoots_;
  std::vector<TermId> freedRoots_;
  struct ExpectedResults {
    size_t transfer;
    TermId onDevice;
  };
  /// By the object on the host.
  llvm::DenseMap<TermId, ExpectedResults> expected_;
  llvm::DenseSet<std::pair<const Op*, TermId>> reported_;
};

/// Where a container holds the pointer to its elements.
inline constexpr Symbol storageMember = symbolOf("#storage");

} // namespace cuda_tidy::host
