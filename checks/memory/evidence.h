#pragma once

// What the memory checks share in wording their findings and fixes.

#include "checks/wording.h"
#include "engine/analysis/host/host_runs.h"
#include "engine/models/models.h"
#include "engine/support/text.h"

#include <map>

namespace cuda_tidy::host {

inline const Events& eventsOf(CheckContext& context) { return context.analyses.get<HostRuns>(); }

/// "device memory", "pinned host memory" and so on.
std::string spaceName(Space space);
/// What a family of functions makes: "device memory", "stream" and so on.
std::string familyName(Family family);
/// An argument's text in quotes, or `otherwise` if it has none.
std::string quoteArgument(const CheckContext& context, Site call, int argument, const char* otherwise);
/// Notes where the memory that `subject` names comes from.
void addOriginNote(Finding& finding, const CheckContext& context, const Pointee& memory,
                   const std::string& subject);
/// The finding for `access`, with its trace from the origin.
Finding accessFinding(const CheckContext& context, const Access& access, std::string message,
                      std::string help);

/// Whether the call is written out, and not in a macro's definition.
bool isEditable(Site call);
/// A fix that exchanges the texts of pairs of arguments; nothing if they cannot be edited.
std::optional<Fix> swapArguments(const CheckContext& context, Site call,
                                 llvm::ArrayRef<std::pair<int, int>> pairs, std::string title);

/// Events by the place in the source where they happen. A fix there must suit every caller and instance.
template <class Event>
std::map<Location, std::vector<const Event*>> byPlace(const std::vector<Event>& events) {
  std::map<Location, std::vector<const Event*>> places;
  for (const Event& event : events)
    if (event.path.site.routine->isReported) places[event.path.site.location()].push_back(&event);
  return places;
}

} // namespace cuda_tidy::host
