#include "checks/check.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"
#include "tool/project/globs.h"
#include "tool/project/settings.h"
#include "tool/report/nolint.h"
#include "tool/report/suppression.h"
#include "tool/run/lint.h"

#include <set>

namespace cuda_tidy {
namespace {

// These judge the other checks' findings, so they run after them and have no `run`.

constexpr Check badSuppression{
    .name = "bad-suppression",
    .summary = "a NOLINT comment for one of these checks is malformed or misspelt",
    .page =
        R"(A list that is not closed, a block with one end, or a misspelt name hides nothing, though it looks as if it did.

```cuda bad
void release(void* p) { cudaFree(p); } // NOLINT(unchecked-cal)
```

```cuda good
void release(void* p) { cudaFree(p); } // NOLINT(unchecked-call)
```

Comments that name no check, or only clang-tidy's, are left alone.
)",
};

constexpr Check unusedSuppression{
    .name = "unused-suppression",
    .summary = "a NOLINT comment names a check that finds nothing there",
    .page = R"(A comment that has outlived its finding will hide the next one.

```cuda bad
cudaError_t release(void* p) { return cudaFree(p); } // NOLINT(unchecked-call)
```

```cuda good
cudaError_t release(void* p) { return cudaFree(p); }
```

Only completely analysed source files are judged, and only for checks that are on. It is off by default because
the comment may serve code that other flags or targets bring in.
)",
    .onByDefault = false,
};

const RegisterCheck badRegistration(badSuppression);
const RegisterCheck unusedRegistration(unusedSuppression);

/// The checks that a glob names. A bare `*` is as likely to be meant for clang-tidy.
std::vector<std::string> checksNamedBy(llvm::StringRef glob) {
  std::vector<std::string> names = checkNames();
  std::erase_if(names, [&](const std::string& name) { return glob == "*" || !matchesCheck(glob, name); });
  return names;
}

/// Why one of a suppression's globs has no effect, or nothing.
std::string faultOf(const Suppression& suppression, const std::string& glob) {
  if (!checksNamedBy(glob).empty()) return suppression.problem;
  const std::string hint = glob.starts_with('-') ? "" : didYouMean(glob, checkNames());
  return hint.empty() ? "" : text("there is no check '{0}'{1}", glob, hint);
}

/// Each suppression with each check of which it hides a finding.
using Uses = std::set<std::pair<const Suppression*, std::string>>;

bool isUnused(const Suppression& suppression, const std::string& glob, const Uses& uses,
              const Settings& settings) {
  const std::vector<std::string> checks = checksNamedBy(glob);
  return !checks.empty() && llvm::all_of(checks, [&](const std::string& check) {
    return settings.enables(check) && !uses.contains({&suppression, check});
  });
}

} // namespace

std::vector<Finding> auditSuppressions(const LintResult& result, SettingsTree& settings, Sources& sources) {
  std::map<std::string, bool> isComplete;
  for (const Finding& finding : result.findings) isComplete[finding.location.file] = false;
  for (const FileResult& unit : result.files) isComplete[unit.file] = unit.status == FileStatus::Complete;

  std::map<std::string, Suppressions> files;
  for (const auto& [file, complete] : isComplete) files.try_emplace(file, file, sources);
  Uses uses;
  for (const Finding& finding : result.findings)
    for (const std::string* file : {&finding.location.file, &finding.spelling.file})
      if (const auto own = files.find(*file); own != files.end())
        for (const Suppression* suppression : own->second.hiding(finding))
          uses.emplace(suppression, finding.check);
  std::vector<Finding> findings;
  for (const auto& [file, complete] : isComplete)
    for (const Suppression& suppression : files.at(file).all()) {
      const auto report = [&](const Check& check, std::string message) {
        findings.push_back({.check = std::string(check.name),
                            .message = std::move(message),
                            .location = suppression.location});
      };
      const Settings& own = settings.of(file);
      for (const std::string& glob : suppression.globs) {
        if (const std::string fault = faultOf(suppression, glob); !fault.empty())
          report(badSuppression, "this comment hides nothing: " + fault);
        else if (complete && own.enables(unusedSuppression.name) && isUnused(suppression, glob, uses, own))
          report(unusedSuppression, text("this comment hides no finding of {0}", glob));
      }
    }
  return findings;
}

} // namespace cuda_tidy
