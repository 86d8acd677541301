#include "checks/memory/evidence.h"

namespace cuda_tidy::host {
namespace {

bool isCuda(Family family) { return family == Family::Device || family == Family::Pinned; }

bool isMismatched(const Deallocation& event) {
  const Family family = event.memory.family;
  const bool isKnown = family != Family::Unknown &&
                       (isCuda(family) || event.memory.space == Space::Pageable || family == Family::Malloc);
  return isKnown && family != event.family && (isCuda(family) || isCuda(event.family));
}

/// Empty if it must not be freed at all.
std::string properFree(const CheckContext& context, const Pointee& memory) {
  const bool isDriver =
      memory.origin.get().kind == OpKind::Call && calleeName(context, memory.origin).starts_with("cuMem");
  switch (memory.family) {
  case Family::Device: return isDriver ? "cuMemFree" : "cudaFree";
  case Family::Pinned: return isDriver ? "cuMemFreeHost" : "cudaFreeHost";
  case Family::Malloc: return memory.origin.get().kind == OpKind::New ? "delete" : "free";
  case Family::New: return "delete";
  default: return {};
  }
}

std::optional<Fix> rename(const CheckContext& context, const Deallocation& event, const std::string& proper) {
  const Site call = event.path.site;
  if (!isEditable(call) || call.get().operandCount != 2 || !(proper == "free" || isRuntimeName(proper)))
    return std::nullopt;
  const std::string written = sourceText(context, call.location());
  const std::string name = written.substr(0, written.find_first_of(" ("));
  // free returns no status, and another file may lack the header.
  const bool fits = isRuntimeName(name) && isRuntimeName(proper);
  const bool isPlain = call.function().callOf(call.get()).isStatement &&
                       event.memory.origin.location().file == call.location().file;
  if (!(fits || isPlain) || !(isRuntimeName(name) || name == "free" || name == "std::free"))
    return std::nullopt;
  Location location = call.location();
  location.end = location.begin + name.size();
  return Fix{.title = "use " + proper, .edits = {{.location = location, .replacement = proper}}};
}

void run(CheckContext& context) {
  for (const auto& [place, uses] : byPlace(eventsOf(context).deallocations)) {
    for (const Deallocation* event : uses) {
      if (!isMismatched(*event)) continue;
      const Site site = event->path.site;
      const std::string proper = properFree(context, event->memory);
      const bool isDelete = site.get().kind == OpKind::Delete;
      std::string freer = text("'{0}'", isDelete ? "delete" : calleeName(context, site));
      if (isDelete && site.get().number != 0) freer = "the smart pointer's deleter";
      Finding finding = findingAt(
          site, Severity::Error,
          text("{0} is given {1}, so {2}", freer, spaceName(event->memory.space),
               isCuda(event->family) ? "it fails and frees nothing" : "it crashes or corrupts the heap"),
          proper.empty() ? "this memory was not allocated by a call, so remove this one"
                         : "free it with " + proper);
      addOriginNote(finding, context, event->memory, "it");
      addCallNotes(finding, context, event->path.calls);
      const auto agrees = [&](const Deallocation* use) { return use->memory.family == event->memory.family; };
      if (std::optional<Fix> fix = rename(context, *event, proper); fix && llvm::all_of(uses, agrees))
        finding.fixes.push_back(std::move(*fix));
      context.report(std::move(finding));
    }
  }
}

const RegisterCheck registration({
    .name = "mismatched-free",
    .summary = "memory is freed by a function that does not match its allocation",
    .page = R"(| allocated by | freed by |
|---|---|
| `cudaMalloc`, `cudaMallocPitch`, `cudaMallocManaged`, `cudaMallocAsync` | `cudaFree` or `cudaFreeAsync` |
| `cudaMallocHost`, `cudaHostAlloc` | `cudaFreeHost` |
| `malloc`, `new` | `free`, `delete` |

The wrong CUDA function returns `cudaErrorInvalidValue` and frees nothing. `free` or `delete` on CUDA's memory crashes or
corrupts the heap. The driver API's functions are judged likewise, and so is the deleter of a smart pointer.

```cuda bad
cudaError_t probe() {
  float* staging;
  if (cudaError_t status = cudaMallocHost(&staging, 1024)) return status;
  return cudaFree(staging);
}
```

```cuda good
cudaError_t probe() {
  float* staging;
  if (cudaError_t status = cudaMallocHost(&staging, 1024)) return status;
  return cudaFreeHost(staging);
}
```

`--fix` renames the call where every caller passes the same kind of memory.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy::host
