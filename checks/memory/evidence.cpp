#include "checks/memory/evidence.h"

#include "engine/support/sources.h"

namespace cuda_tidy::host {

std::string spaceName(Space space) {
  switch (space) {
  case Space::Pageable: return "pageable host memory";
  case Space::Pinned: return "pinned host memory";
  case Space::Managed: return "managed memory";
  case Space::Device: return "device memory";
  case Space::DeviceVariable: return "a device variable";
  default: return "memory";
  }
}

std::string familyName(Family family) {
  switch (family) {
  case Family::Stream: return "stream";
  case Family::Event: return "event";
  case Family::Array: return "CUDA array";
  default: return spaceName(family == Family::Pinned ? Space::Pinned : Space::Device);
  }
}

std::string quoteArgument(const CheckContext& context, Site call, int argument, const char* otherwise) {
  const Location location = argument < 0 ? Location() : argumentLocation(call, argument);
  return location.file.empty() || location == call.location() ? otherwise
                                                              : text("'{0}'", sourceText(context, location));
}

void addOriginNote(Finding& finding, const CheckContext& context, const Pointee& memory,
                   const std::string& subject) {
  if (!memory.name.file.empty()) {
    const char* kind = memory.isArray ? "a host array" : "a host variable";
    if (memory.space == Space::DeviceVariable) kind = "a device variable";
    if (memory.space == Space::Managed) kind = "a managed variable";
    return addNote(finding, memory.name, text("'{0}' is {1}", sourceText(context, memory.name), kind));
  }
  if (!memory.origin) return;
  const Location origin = memory.origin.location();
  if (memory.isOnHost && memory.space == Space::Unknown)
    return addNote(finding, origin, text("{0} comes from host memory here", subject));
  if (memory.origin.get().kind == OpKind::Storage)
    return addNote(
        finding, origin,
        text("'{0}' keeps its elements in {1}", sourceText(context, origin), spaceName(memory.space)));
  const char* how = "is created";
  if (memory.space == Space::Device) how = "is allocated on the device";
  if (memory.space == Space::Pageable) how = "is allocated on the host";
  if (memory.space == Space::Pinned) how = "is allocated as pinned host memory";
  if (memory.space == Space::Managed) how = "is allocated as managed memory";
  addNote(finding, origin, text("{0} {1} here", subject, how));
}

Finding accessFinding(const CheckContext& context, const Access& access, std::string message,
                      std::string help) {
  const Site site = access.path.site;
  Finding finding = findingAt(site, Severity::Error, std::move(message), std::move(help));
  if (access.argument != Model::absent) finding.highlight = argumentLocation(site, access.argument);
  addOriginNote(finding, context, access.memory, "it");
  if (access.memory.freed) addNote(finding, access.memory.freed.location(), "it is freed here");
  addCallNotes(finding, context, access.path.calls);
  if (access.inKernel)
    addNote(finding, access.inKernel.location(),
            text("the kernel {0} it here", access.writes ? "writes" : "reads"));
  return finding;
}

bool isEditable(Site call) {
  const OpKind kind = call.get().kind;
  return (kind == OpKind::Call || kind == OpKind::Launch) && call.get().span &&
         !call.function().callOf(call.get()).spelling;
}

std::optional<Fix> swapArguments(const CheckContext& context, Site call,
                                 llvm::ArrayRef<std::pair<int, int>> pairs, std::string title) {
  if (!isEditable(call)) return std::nullopt;
  Fix fix{.title = std::move(title)};
  const llvm::StringRef source = context.sources.read(call.location().file).value_or("");
  for (const auto& [first, second] : pairs) {
    const Location a = argumentLocation(call, std::min(first, second));
    const Location b = argumentLocation(call, std::max(first, second));
    // A macro can stand for several arguments.
    if (a.file != call.location().file || b.file != a.file || a.begin <= call.location().begin ||
        a.end >= b.begin)
      return std::nullopt;
    fix.edits.push_back({.location = a, .replacement = source.slice(b.begin, b.end).str()});
    fix.edits.push_back({.location = b, .replacement = source.slice(a.begin, a.end).str()});
  }
  return fix;
}

} // namespace cuda_tidy::host
