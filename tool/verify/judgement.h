#pragma once

#include "tool/verify/experiment.h"
#include "tool/verify/fixtures.h"

namespace cuda_tidy {

struct Judgement {
  enum Kind : uint8_t {
    Confirmed,
    Refuted,
    /// It runs before and after the fixes, and nothing shows that they were needed.
    Unconfirmed,
    /// Everything but the runs went as predicted.
    Built,
    /// There is nothing to prove: this machine cannot show the fault, or the program has no findings.
    Skipped,
    /// The experiment itself failed.
    NotRun,
  };
  Kind kind = Confirmed;
  std::string reason;

  [[nodiscard]] const char* name() const;
  [[nodiscard]] int exitStatus() const;
};

/// Compares with the fixture's predictions.
Judgement judgeFixture(const Fixture& fixture, const Experiment& experiment);

/// For the user's program, which has no reference.
Judgement judgeProgram(const Experiment& experiment);

} // namespace cuda_tidy
