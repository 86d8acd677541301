#include "tool/verify/judgement.h"

#include "engine/support/text.h"

#include <llvm/ADT/STLExtras.h>

namespace cuda_tidy {
namespace {

using enum Judgement::Kind;

Judgement refuted(std::string reason) { return {.kind = Refuted, .reason = std::move(reason)}; }

std::optional<Judgement> judgeBuilds(const Experiment& experiment) {
  if (!experiment.before.build.succeeded()) return Judgement{.kind = NotRun, .reason = "it does not build"};
  if (experiment.changesAnything() && !experiment.after.build.succeeded())
    return refuted("it does not build after the fixes");
  return std::nullopt;
}

/// Empty if the run is as predicted.
std::string surprise(const Fixture& fixture, const Execution& run, const std::string& predicted,
                     const char* when) {
  if (symptomOf(run) != predicted) return text("{0} the fix: {1}, not {2}", when, symptomOf(run), predicted);
  if (predicted == reportedError && !llvm::StringRef(run.output).contains(fixture.reports))
    return text("{0} the fix: the error does not name '{1}'", when, fixture.reports);
  return {};
}

} // namespace

const char* Judgement::name() const {
  constexpr std::array names{"confirmed", "refuted", "unconfirmed", "built", "skipped", "not run"};
  return names[kind];
}

int Judgement::exitStatus() const {
  if (kind == NotRun) return 2;
  return kind == Refuted ? 1 : 0;
}

Judgement judgeFixture(const Fixture& fixture, const Experiment& experiment) {
  const auto& [before, after, fixed, flags, patch] = experiment;
  for (const std::string& check : fixture.finds)
    if (!llvm::is_contained(before.findings, check)) return refuted(text("{0} did not report it", check));
  if (!fixture.after.empty() && !after.findings.empty())
    return refuted(text("{0} still reports it after the fixes", after.findings.front()));
  if (const std::optional<Judgement> failure = judgeBuilds(experiment)) return *failure;
  if (!before.run) return {.kind = Built};
  if (symptomOf(*before.run) == notApplicable)
    return {.kind = Skipped, .reason = "this machine cannot show the fault"};
  std::string reason = surprise(fixture, *before.run, fixture.before, "before");
  if (reason.empty() && !fixture.after.empty())
    reason = after.run ? surprise(fixture, *after.run, fixture.after, "after") : "no fix was applied";
  return reason.empty() ? Judgement() : refuted(reason);
}

Judgement judgeProgram(const Experiment& experiment) {
  const auto& [before, after, fixed, flags, patch] = experiment;
  if (const std::optional<Judgement> failure = judgeBuilds(experiment)) return *failure;
  if (!experiment.changesAnything())
    return before.findings.empty() ? Judgement{.kind = Skipped, .reason = "there is nothing to fix"}
                                   : Judgement{.kind = NotRun, .reason = "no finding has a certain fix"};
  if (!before.run || !after.run) return {.kind = Built};
  if (after.run->succeeded()) {
    if (after.sanitized && !after.sanitized->succeeded())
      return refuted("compute-sanitizer still reports errors");
    if (!before.run->succeeded()) return {.reason = "it failed, and now succeeds"};
    if (before.sanitized && after.sanitized && !before.sanitized->succeeded())
      return {.reason = "compute-sanitizer reported errors, and now reports none"};
    return {.kind = Unconfirmed,
            .reason = before.run->output == after.run->output
                          ? "it succeeds before and after, with the same output"
                          : "it succeeds before and after; compare the outputs"};
  }
  const bool gainedChecks =
      llvm::any_of(fixed, [](llvm::StringRef check) { return check.starts_with("unchecked-"); });
  // An exception that nothing catches ends in a crash.
  const bool reports = after.run->end == Execution::End::Exited ||
                       llvm::StringRef(after.run->output).contains("terminate called");
  const bool wasSilent = before.run->succeeded() || before.run->end != Execution::End::Exited;
  if (gainedChecks && reports && after.run->output != before.run->output && !wasSilent)
    return {.kind = Unconfirmed, .reason = "it fails before and after; compare the outputs"};
  if (gainedChecks && reports && after.run->output != before.run->output)
    return {.reason = "a failure that went unnoticed is now reported"};
  return refuted(text("it fails after the fixes ({0})", after.run->ending()));
}

} // namespace cuda_tidy
