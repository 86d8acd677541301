#include "tool/report/edits.h"

#include <algorithm>
#include <set>

namespace cuda_tidy {
namespace {

/// Two edits that start at one place conflict too, as their order would be a guess.
bool overlap(const Location& a, const Location& b) {
  return a.file == b.file && (a.begin == b.begin || (a.begin < b.end && b.begin < a.end));
}

bool fits(const Edit& edit, const std::set<Edit>& chosen) {
  const auto next = chosen.lower_bound(edit);
  if (next != chosen.end() && overlap(next->location, edit.location)) return *next == edit;
  return next == chosen.begin() || !overlap(std::prev(next)->location, edit.location);
}

} // namespace

std::vector<Edit> compatibleEdits(const std::vector<Finding>& findings) {
  std::set<Edit> chosen;
  for (const Finding& finding : findings) {
    const auto fix = std::ranges::find(finding.fixes, true, &Fix::certain);
    if (fix != finding.fixes.end() &&
        std::ranges::all_of(fix->edits, [&](const Edit& edit) { return fits(edit, chosen); }))
      chosen.insert(fix->edits.begin(), fix->edits.end());
  }
  return {chosen.begin(), chosen.end()};
}

} // namespace cuda_tidy
