#pragma once

#include "checks/finding.h"

#include <vector>

namespace cuda_tidy {

class SettingsTree;
class Sources;
struct LintResult;

/// Removes the findings that NOLINT comments hide, and returns how many.
size_t removeSuppressed(std::vector<Finding>& findings, Sources& sources);

/// The findings on the NOLINT comments themselves, given a result from which nothing is hidden yet.
std::vector<Finding> auditSuppressions(const LintResult& result, SettingsTree& settings, Sources& sources);

} // namespace cuda_tidy
