#pragma once

#include "checks/finding.h"
#include "checks/options.h"

#include <span>
#include <string_view>
#include <vector>

namespace cuda_tidy {

class Analyses;
class Sources;
struct Build;

/// What a check reads, and where its findings go.
struct CheckContext {
  /// The program's facts and what has been worked out from them.
  Analyses& analyses;
  /// How the reported files are compiled, and for which GPUs.
  const Build& build;
  const CheckOptions& options;
  Sources& sources;
  /// The caller fills in `Finding::check` and removes repeats.
  std::vector<Finding> findings;

  /// Whether the check's own findings are wanted, and those that belong to `any-size`.
  bool wantsOwn = true;
  bool wantsAnySize = false;
  /// The settings turn the check on themselves, and do not just leave it on.
  bool isAskedFor = false;

  void report(Finding finding) { findings.push_back(std::move(finding)); }
  /// With `needsAnySize`, the fault needs an input that nothing in the code suggests.
  void report(Finding finding, bool needsAnySize);
};

/// Everything about one check. `explain`, the docs and the SARIF rules come from here.
struct Check {
  std::string_view name;
  /// One lower-case line without a full stop.
  std::string_view summary;
  /// Markdown. A code block opened with ```cuda bad must get this finding, and ```cuda good must get none.
  std::string_view page;
  void (*run)(CheckContext&) = nullptr;
  bool onByDefault = true;
  /// It looks at kernels, so a file whose kernels depend on __CUDA_ARCH__ is parsed again, as the device sees
  /// it.
  bool readsDeviceCode = false;
  /// Some of its findings belong to `any-size`.
  bool feedsAnySize = false;
};

/// `const RegisterCheck registration({...});` at the end of a check's file adds it to the tool.
struct RegisterCheck {
  explicit RegisterCheck(const Check& check) noexcept;
};

/// The check that says why a file was not analysed in full.
inline constexpr std::string_view incompleteAnalysis = "incomplete-analysis";

/// The check that the others report to where a fault needs an extreme input.
inline constexpr std::string_view anySize = "any-size";

/// Sorted by name.
std::span<const Check> allChecks();
const Check* findCheck(std::string_view name);

} // namespace cuda_tidy
