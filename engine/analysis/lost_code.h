#pragma once

#include "engine/analysis/analyses.h"

namespace cuda_tidy {

/// What code that did not compile may do. A finding that rests on something being absent from the program
/// must ask here first.
class LostCode {
public:
  explicit LostCode(Analyses& analyses);

  /// Whether lost code that links with `unit` may use the identifier.
  [[nodiscard]] bool mayName(const LinkedUnit& unit, Symbol word) const;
  [[nodiscard]] bool mayCall(const Routine& routine) const;
  /// Whether lost code may run in the routine or on the way to it.
  bool mayPrecede(const Routine& routine);
  /// Whether the routine, or one that it calls, has lost code.
  bool liesBelow(const Routine& routine);

private:
  const Program& program_;
  std::vector<const LinkedUnit*> units_;
  /// By routine.
  std::vector<bool> isAfter_;
  std::vector<bool> isAbove_;
};

} // namespace cuda_tidy
