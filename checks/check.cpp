#include "checks/check.h"

#include <algorithm>

namespace cuda_tidy {
namespace {

std::vector<Check>& registry() {
  static std::vector<Check> checks;
  return checks;
}

} // namespace

RegisterCheck::RegisterCheck(const Check& check) noexcept {
  registry().insert(std::ranges::lower_bound(registry(), check.name, {}, &Check::name), check);
}

void CheckContext::report(Finding finding, bool needsAnySize) {
  if (needsAnySize) finding.check = anySize;
  if (needsAnySize ? wantsAnySize : wantsOwn) report(std::move(finding));
}

std::span<const Check> allChecks() { return registry(); }

const Check* findCheck(std::string_view name) {
  const auto found = std::ranges::find(registry(), name, &Check::name);
  return found == registry().end() ? nullptr : &*found;
}

} // namespace cuda_tidy
