#include "checks/memory/evidence.h"

namespace cuda_tidy::host {
namespace {

bool isHandle(Family family) { return family == Family::Stream || family == Family::Event; }

void run(CheckContext& context) {
  const Events& events = eventsOf(context);
  for (const Access& access : events.accesses) {
    if (!access.memory.freed) continue;
    const Site site = access.path.site;
    const std::string actor = access.actor == Access::Host && site.get().kind != OpKind::Call
                                  ? "host code"
                                  : text("'{0}'", calleeName(context, site));
    context.report(accessFinding(context, access,
                                 isHandle(access.memory.family)
                                     ? text("{0} uses {1} that has been destroyed", actor,
                                            access.memory.family == Family::Stream ? "a stream" : "an event")
                                     : text("{0} uses memory that has been freed", actor),
                                 "release it after its last use"));
  }
  for (const Deallocation& event : events.deallocations) {
    // Plain host memory is other tools' business.
    if (!event.memory.freed || event.family == Family::Malloc || event.family == Family::New) continue;
    Finding finding =
        accessFinding(context, {.path = event.path, .memory = event.memory},
                      text("{0} is released a second time, so the call fails or releases another's",
                           familyName(event.family)),
                      "release it once; a class that owns it must not be copied member by member");
    context.report(std::move(finding));
  }
}

const RegisterCheck registration({
    .name = "use-after-free",
    .summary = "memory, a stream or an event is used or freed after it was freed",
    .page =
        R"(Freed device memory is often handed out again at once, so a kernel that still uses it overwrites other data without any
error. A second `cudaFree` fails, or frees what has since taken its place.

```cuda bad
cudaError_t finish(float* device, float* host, size_t bytes) {
  if (cudaError_t status = cudaFree(device)) return status;
  return cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);
}
```

```cuda good
cudaError_t finish(float* device, float* host, size_t bytes) {
  if (cudaError_t status = cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost)) return status;
  return cudaFree(device);
}
```

It is reported only if the memory is freed on every path to the use. That includes a loop's second iteration, and the
destructor of a class that was copied by value.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::host
