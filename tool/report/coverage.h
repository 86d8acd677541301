#pragma once

#include "tool/report/identity.h"
#include "tool/run/lint.h"

#include <llvm/ADT/StringMap.h>

namespace cuda_tidy {

class SettingsTree;

/// What a run looked at closely enough that the absence of a finding means that it is gone.
class Coverage {
public:
  /// `trustPartial`: no file was analysed less fully than when the findings were recorded.
  Coverage(const LintOptions& options, const LintResult& result, SettingsTree& settings, bool trustPartial);
  /// `file` is the canonical path of the finding's file.
  [[nodiscard]] bool includes(const Identity& finding, const std::string& file) const;

private:
  SettingsTree& settings_;
  bool gpusGiven_;
  /// The first path of a run that analysed all that was in it.
  std::string project_;
  llvm::StringMap<bool> files_;
};

} // namespace cuda_tidy
