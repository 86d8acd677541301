#include "checks/memory/evidence.h"

#include "engine/edits/statement_edits.h"
#include "engine/support/sources.h"

namespace cuda_tidy::host {
namespace {

/// Adds a wait after the statement that starts the work, under the same check if that has one.
std::optional<Fix> waitAfter(const CheckContext& context, Site work) {
  const Target target = context.analyses.program().target(work);
  const bool isLaunch = work.get().kind == OpKind::Launch;
  if (!isEditable(work) ||
      (!isLaunch && !(target.model && target.isLibrary() && isRuntimeName(target.model->name))))
    return std::nullopt;
  const Location call = work.location();
  const EditableFile file(call.file, context.sources.read(call.file).value_or(""));
  const CallSite& written = work.function().callOf(work.get());
  const size_t first = file.tokenAt(call.begin);
  const size_t last = file.tokenAt(call.end) - 1;
  const bool isWrapped = !written.isStatement && file.word(first - 1) == "(" && file.word(last + 1) == ")" &&
                         llvm::is_contained({";", "{", "}"}, file.word(first - 3)) &&
                         file.word(first - 2) != "return";
  const auto statement = isWrapped ? StatementEdits::of(file, first - 2, last + 1, /*isBareBody=*/false)
                                   : StatementEdits::of(file, first, last, written.isBareBody);
  if (!statement || !(isWrapped || written.isStatement)) return std::nullopt;

  const Location stream = argumentLocation(work, isLaunch ? static_cast<size_t>(StreamArgument)
                                                          : static_cast<size_t>(target.model->stream));
  const bool isNamed =
      stream.begin > call.begin && file.tokenAt(stream.end) == file.tokenAt(stream.begin) + 1;
  const std::string wait =
      isNamed ? text("cudaStreamSynchronize({0})", sourceText(context, stream)) : "cudaDeviceSynchronize()";
  return Fix{.title = "wait with " + wait,
             .edits =
                 statement->append(isWrapped ? text("{0}({1});", file.word(first - 2), wait) : wait + ";")};
}

const char* deed(Race::Kind kind) {
  switch (kind) {
  case Race::Reads: return "host code reads a buffer";
  case Race::Writes: return "host code writes to a buffer";
  case Race::Frees: return "a buffer is freed";
  case Race::LeavesScope: return "a buffer goes out of scope";
  }
  return "";
}

void run(CheckContext& context) {
  for (const Race& race : eventsOf(context).races) {
    const Site work = race.work.site;
    Finding finding = findingAt(
        race.path.site, Severity::Warning,
        text("{0} that '{1}' may still be using, so {2}", deed(race.kind), calleeName(context, work),
             race.kind == Race::Reads ? "it can get stale data" : "data can be corrupted"),
        "wait first, with cudaStreamSynchronize, cudaEventSynchronize or cudaDeviceSynchronize");
    addOriginNote(finding, context, race.memory, "it");
    addNote(finding, work.location(), "this returns before the GPU has finished, and nothing waits for it");
    addCallNotes(finding, context, race.path.calls);
    if (std::optional<Fix> fix = waitAfter(context, work); fix && work.routine->isReported)
      finding.fixes.push_back(std::move(*fix));
    context.report(std::move(finding));
  }
}

const RegisterCheck registration({
    .name = "async-read",
    .summary = "the host reads, frees or drops a buffer that the GPU may still be using",
    .page =
        R"(A launch and an asynchronous copy return before their work is done. Until the host waits, pinned and managed memory
holds stale data, and changing the source of a copy changes what is copied.

```cuda bad
cudaError_t total(const int* device, int& result, cudaStream_t stream) {
  static int* pinned;
  if (cudaError_t status = cudaMallocHost(&pinned, sizeof(int))) return status;
  if (cudaError_t status = cudaMemcpyAsync(pinned, device, sizeof(int), cudaMemcpyDeviceToHost, stream)) return status;
  result = *pinned;
  return cudaSuccess;
}
```

```cuda good
cudaError_t total(const int* device, int& result, cudaStream_t stream) {
  static int* pinned;
  if (cudaError_t status = cudaMallocHost(&pinned, sizeof(int))) return status;
  if (cudaError_t status = cudaMemcpyAsync(pinned, device, sizeof(int), cudaMemcpyDeviceToHost, stream)) return status;
  if (cudaError_t status = cudaStreamSynchronize(stream)) return status;
  result = *pinned;
  return cudaSuccess;
}
```

An asynchronous copy into pageable memory is reported too: the data usually has arrived, but NVIDIA does not promise it.
A copy out of pageable memory is staged before the call returns, and stays quiet.

Any wait counts, except one for another stream that is known to be different. So does a blocking copy, a call into a CUDA
library, and a call of code that is not in sight. Working on another part of the same buffer stays quiet, and so does a
loop that polls a flag. `--fix` adds a wait straight after the launch or the copy.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::host
