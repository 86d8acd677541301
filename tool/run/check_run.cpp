#include "tool/run/check_run.h"

#include "checks/check.h"
#include "engine/analysis/analyses.h"
#include "engine/models/models.h"
#include "engine/support/text.h"
#include "tool/project/settings.h"
#include "tool/run/dump.h"

#include <llvm/Support/TimeProfiler.h>

namespace cuda_tidy {
namespace {

void addSkippedInstances(const Program& program, const llvm::StringSet<>& files,
                         std::vector<PartialFunction>& partial) {
  for (const LinkedUnit& unit : program.units()) {
    for (const auto& [name, span, lowered, skipped] : unit.facts->skippedInstances) {
      const std::string& file = unit.facts->files[span.file].path;
      if (unit.isRequested && files.contains(file))
        partial.push_back({.location = {file, span.begin, span.end},
                           .name = name,
                           .reason = lowered == 0
                                         ? "it is a kernel template that nothing in its file instantiates"
                                         : "it has too many instances to analyse them all"});
    }
  }
}

bool hasCertainFix(const Finding& finding) {
  return !finding.hasLostContext && llvm::any_of(finding.fixes, std::mem_fn(&Fix::certain));
}

} // namespace

CheckResults runChecks(std::vector<LinkedUnit> units, const llvm::StringSet<>& files, const Build& build,
                       const Settings& settings, Sources& sources, Dump dump) {
  Models models(settings.options.functions);
  const Program program(std::move(units), files, [&](const Callee& callee) { return models.of(callee); });
  Analyses analyses(program);
  CheckResults results;
  for (const Check& check : allChecks()) {
    CheckContext context{.analyses = analyses,
                         .build = build,
                         .options = settings.options,
                         .sources = sources,
                         .wantsOwn = settings.enables(check.name),
                         .wantsAnySize = check.feedsAnySize && settings.enables(anySize),
                         .isAskedFor = settings.checks.selects(check.name, false)};
    if (!check.run || !(context.wantsOwn || context.wantsAnySize)) continue;
    const llvm::TimeTraceScope traced("check", check.name);
    check.run(context);
    for (Finding& finding : context.findings) {
      // A finding in no function is about the build, and lies in whatever file sets the flags.
      if (!finding.function.empty() && !files.contains(finding.location.file)) continue;
      if (finding.check.empty()) finding.check = check.name;
      results.findings.push_back(std::move(finding));
    }
  }
  results.partialFunctions.assign(analyses.partial.all.begin(), analyses.partial.all.end());
  addSkippedInstances(program, files, results.partialFunctions);
  if (dump != Dump::Nothing)
    results.dump = dump == Dump::Facts ? dumpFacts(program, sources) : dumpEvents(analyses, sources);
  return results;
}

void mergeFindings(std::vector<Finding>& findings) {
  const auto identity = [](const Finding& finding) {
    const bool isOneOfSeveral =
        finding.kind.empty() && (finding.function.empty() || !finding.spelling.file.empty());
    return std::tuple(llvm::StringRef(finding.location.file), finding.location.begin,
                      llvm::StringRef(finding.check),
                      llvm::StringRef(isOneOfSeveral ? finding.message : finding.kind));
  };
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    return std::tuple(identity(finding), -static_cast<int>(finding.severity), finding.notes.size(),
                      llvm::StringRef(finding.message));
  });
  // A fix must be safe for every instance, and for every file that includes the code.
  for (auto first = findings.begin(); first != findings.end();) {
    const auto end = std::find_if(first, findings.end(),
                                  [&](const Finding& each) { return identity(each) != identity(*first); });
    if (!std::all_of(first, end, hasCertainFix))
      for (Fix& fix : first->fixes) fix.certain = false;
    first = end;
  }
  findings.erase(std::ranges::unique(findings, {}, identity).begin(), findings.end());
}

} // namespace cuda_tidy
