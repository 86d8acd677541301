#pragma once

#include "engine/analysis/analyses.h"
#include "engine/edits/editable_file.h"

namespace cuda_tidy {

/// Which reactions to a failure the code around a call can bear.
struct Surroundings {
  /// It may run during destruction or exit, when the runtime can be gone and calls fail in correct programs.
  bool isTeardown = false;
  /// An exception would leave a function that cannot throw, or reach a caller that is written in C.
  bool forbidsThrow = false;
  /// The function itself is declared not to throw.
  bool isNoexcept = false;
  /// It is in an OpenMP or OpenACC region, which no jump or exception may leave.
  bool isParallel = false;
  /// It is known to be part of a program, and not of a library that another program loads.
  bool isInProgram = false;
};

class SurroundingsFinder {
public:
  explicit SurroundingsFinder(Analyses& analyses) : analyses_(analyses) {}

  /// `file` holds the site.
  Surroundings of(Site site, const EditableFile& file);

private:
  struct Reach {
    bool isTeardown = false;
    bool forbidsThrow = false;
  };
  Reach reachOf(const Routine& routine);
  [[nodiscard]] bool startsTeardown(const Routine& routine) const;
  [[nodiscard]] std::vector<Site> possibleCallers(const Routine& routine) const;

  Analyses& analyses_;
  llvm::DenseMap<const Routine*, Reach> reaches_;
};

} // namespace cuda_tidy
