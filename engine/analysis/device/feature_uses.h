#pragma once

#include "engine/analysis/core/summaries.h"
#include "engine/ir/program.h"
#include "engine/models/features.h"

namespace cuda_tidy {
class Sources;
} // namespace cuda_tidy

namespace cuda_tidy::device {

struct FeatureUse {
  Site site;
  const Feature* feature = nullptr;
  /// The build's architectures that are shown to compile it.
  llvm::SmallVector<Capability> targets;
  /// From the kernel, innermost first.
  llvm::SmallVector<Site> calls;
};

/// Collects the features that kernels use, themselves or in what they call, under the guards on the way.
class FeatureUses {
public:
  FeatureUses(const Program& program, Sources& sources) : program_(program), sources_(sources) {}
  void addKernel(const Routine& kernel);

  std::vector<FeatureUse> all;

private:
  bool usesFeatures(const Routine& routine) { return usesFeatures_.of(&routine); }
  bool findFeatures(const Routine& routine);
  [[nodiscard]] llvm::SmallVector<const Feature*, 1> featuresAt(Site call) const;
  void visit(const Routine& routine, uint64_t targets);
  uint64_t targetsAt(Site site);
  bool hasArchitectureConstants(const Unit& unit);
  [[nodiscard]] bool hasOwnVersion(Site call) const;

  const Program& program_;
  Sources& sources_;
  llvm::SmallVector<Site> calls_;
  Summaries<const Routine*, bool> usesFeatures_{
      [this](const Routine* routine) { return findFeatures(*routine); }};
  llvm::DenseMap<const Routine*, uint64_t> visitedFor_;
  llvm::DenseMap<const Unit*, bool> hasConstants_;
};

} // namespace cuda_tidy::device
