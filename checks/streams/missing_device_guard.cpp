#include "checks/wording.h"
#include "engine/analysis/callbacks.h"
#include "engine/analysis/lost_code.h"
#include "engine/analysis/tensor_code.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

constexpr size_t deepestCaller = 16;

/// It is bound here, or another file must do that.
bool isEntry(Analyses& analyses, const Routine& routine) {
  const Function& function = *routine.function;
  return referenceUsedAs(analyses.program(), routine, CallbackUse::FromPython) ||
         (!analyses.get<LostCode>().mayCall(routine) && routine.callers.empty() &&
          routine.references.empty() && function.symbol != 0 && !function.isMethod);
}

/// Walks from a launch up to a function that Python can call, along calls that select no device.
class EntryFinder {
public:
  explicit EntryFinder(Analyses& analyses) : analyses_(analyses), tensors_(analyses.get<TensorCode>()) {}

  /// On success, `path` leads from the launch to a site in the entry point.
  bool search(Site site, bool hasTensors = false) {
    const Routine& routine = *site.routine;
    const Site choice = tensors_.deviceChoice(routine);
    if ((choice && choice.op < site.op) || path.size() > deepestCaller || routine.function->isMain())
      return false;
    hasTensors |= static_cast<bool>(tensors_.tensorUse(routine));
    if (!seen_.insert({&routine, hasTensors}).second) return false;
    path.push_back(site);
    const Site outer = siteOfLambda(routine);
    if (!outer && hasTensors && isEntry(analyses_, routine)) return true;
    const llvm::ArrayRef<Site> callers =
        outer && routine.callers.empty() ? llvm::ArrayRef(outer) : llvm::ArrayRef(routine.callers);
    if (llvm::any_of(callers, [&](Site call) { return search(call, hasTensors); })) return true;
    path.pop_back();
    return false;
  }

  llvm::SmallVector<Site> path;

private:
  Analyses& analyses_;
  TensorCode& tensors_;
  llvm::DenseSet<std::pair<const Routine*, unsigned>> seen_;
};

void run(CheckContext& context) {
  const Program& program = context.analyses.program();
  auto& tensors = context.analyses.get<TensorCode>();
  if (!tensors.exists()) return;
  llvm::DenseSet<const Routine*> reported;
  for (const Routine* routine : program.reportedHostCode()) {
    forEachOp(*routine, [&](Site site, const Op&) {
      if (!isLaunch(program, site)) return;
      EntryFinder finder(context.analyses);
      if (!finder.search(site)) return;
      // One guard repairs all of an entry point's launches.
      const Routine& entry = *finder.path.back().routine;
      if (!reported.insert(&entry).second) return;
      Finding finding = findingAt(
          site, Severity::Warning,
          text(
              "'{0}' launches without selecting its tensors' device, so with tensors on another GPU the kernel runs on the wrong one",
              entry.function->name),
          "start the function with `const c10::cuda::OptionalCUDAGuard guard(device_of(tensor));`");
      llvm::erase_if(finder.path, [&](Site each) {
        const Routine* callee = each.get().kind == OpKind::Call ? program.target(each).routine : nullptr;
        return !callee || siteOfLambda(*callee);
      });
      addCallNotes(finding, context, finder.path);
      addNote(finding, entry.location(entry.function->span), "the entry point is defined here");
      context.report(std::move(finding));
    });
  }
}

const RegisterCheck registration({
    .name = "missing-device-guard",
    .summary = "a PyTorch extension's entry point launches without selecting its tensors' device",
    .page =
        R"(PyTorch selects the device for its own operators, but not for an extension's. A kernel runs on the current device, so
with tensors on `cuda:1` it reads another GPU's memory: an illegal address, or a race with the work on those tensors.

```cpp
void scale(torch::Tensor values) {
  const c10::cuda::OptionalCUDAGuard guard(device_of(values)); // without this line, it is reported
  kernel<<<blocks, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(values.data_ptr<float>());
}
```

An entry point is a function that uses a tensor's memory, and is either handed to a library such as pybind11 or
exported with no caller in the project. Each gets one finding, on its first launch.

It stays quiet if a device or stream guard, `cudaSetDevice`, or a look at the current device comes before the launch, in
the function, a helper or each caller. A guard without a name does not count: it ends with its statement.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy
