#pragma once

#include "engine/analysis/analyses.h"

#include <map>

namespace cuda_tidy {

/// Finds the code that learns of a call's failure from its outputs: a pointer that is still null, or a count
/// that still has the value that it was given before.
class OutputTests {
public:
  explicit OutputTests(Analyses& analyses) : analyses_(analyses) {}

  bool existFor(Site call);

private:
  class Search;

  /// The loads of a global or a member, in the whole program.
  llvm::ArrayRef<Site> loadsOf(uint64_t slot);

  /// By a variable's index times two, plus one for what it points to.
  struct Locals {
    llvm::DenseMap<uint32_t, std::vector<OpId>> loads;
    llvm::DenseMap<uint32_t, OpId> firstStores;
  };
  const Locals& localsOf(const Routine& routine);

  Analyses& analyses_;
  std::map<uint32_t, Locals> locals_;
  std::optional<llvm::DenseMap<uint64_t, std::vector<Site>>> loads_;
};

} // namespace cuda_tidy
