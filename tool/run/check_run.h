#pragma once

#include "checks/finding.h"
#include "engine/analysis/core/partial_function.h"
#include "engine/ir/program.h"
#include "engine/toolchain/build.h"
#include "tool/run/lint.h"

namespace cuda_tidy {

class Sources;
struct Settings;

struct CheckResults {
  std::vector<Finding> findings;
  std::vector<PartialFunction> partialFunctions;
  std::string dump;
};

/// Links the units and runs the checks that `settings` enable. Only what lies in `files` is kept.
CheckResults runChecks(std::vector<LinkedUnit> units, const llvm::StringSet<>& files, const Build& build,
                       const Settings& settings, Sources& sources, Dump dump);

/// Sorts the findings and keeps one of each check in each place.
void mergeFindings(std::vector<Finding>& findings);

} // namespace cuda_tidy
