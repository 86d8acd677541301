#include "engine/analysis/device/launched_kernels.h"

#include "engine/analysis/device/kernels.h"
#include "engine/analysis/device/views.h"
#include "engine/analysis/host/host_runs.h"
#include "engine/analysis/lost_code.h"

#include <llvm/ADT/Hashing.h>

namespace cuda_tidy::device {
namespace {

/// For one kernel as it is written, over all its instances.
constexpr size_t mostLaunches = 12;
constexpr size_t mostLaunchesOfOneSite = 4;

/// Equal for launches that differ only in what is not known about them.
uint64_t signatureOf(const host::Launch& launch) {
  const Terms& terms = launch.values->terms;
  llvm::hash_code hash = llvm::hash_combine(launch.definition->function->instance, launch.unwritten.size());
  for (const TermId value : llvm::concat<const TermId>(launch.grid, launch.block, launch.arguments)) {
    const host::Object* object = launch.values->objects.find(terms.rootOf(value));
    hash = llvm::hash_combine(hash, terms.constantOf(value), terms[value].traits, terms[value].kind,
                              object ? object->origin.op : 0);
  }
  return hash;
}

} // namespace

LaunchedKernels::LaunchedKernels(Analyses& analyses) {
  auto& lost = analyses.get<LostCode>();
  llvm::DenseMap<Symbol, size_t> counts;
  llvm::DenseSet<uint64_t> seen;
  llvm::DenseSet<Symbol> launched;
  for (const host::Launch& launch : analyses.get<host::HostRuns>().launches) {
    if (!launch.definition || launch.definition->function->isPattern) continue;
    const Routine& kernel = *launch.definition;
    const Site site = launch.path.site;
    const Symbol place = placeOf(kernel.facts(), kernel.function->span);
    const Symbol sitePlace = placeOf(site.routine->facts(), site.get().span);
    launched.insert(place);
    if (!(kernel.isReported || site.routine->isReported) || lost.liesBelow(kernel) ||
        lost.mayPrecede(*site.routine) || !seen.insert(signatureOf(launch) + sitePlace).second)
      continue;
    if (counts[place] == mostLaunches || counts[place + sitePlace] == mostLaunchesOfOneSite) {
      analyses.partial.note(kernel, "its accesses are judged for only some of its launches");
      continue;
    }
    ++counts[place];
    ++counts[place + sitePlace];
    if (!all.emplace_back(analyses, launch).trace.isComplete) analyses.partial.note(kernel, tooLongToTrace);
  }
  for (const Routine* root : analyses.get<DeviceRoots>().routines)
    if (root->function->side == Side::Kernel &&
        !launched.contains(placeOf(root->facts(), root->function->span)) && !lost.mayPrecede(*root))
      addUnlaunched(analyses, *root);
}

void LaunchedKernels::addUnlaunched(Analyses& analyses, const Routine& kernel) {
  host::RunValues& values = ownValues_.emplace_back();
  host::Launch& launch = ownLaunches_.emplace_back();
  launch.values = &values;
  launch.reach = Predicate::Always;
  launch.definition = &kernel;
  launch.sharedBytes = values.terms.unknown(sizeType);
  for (TermId& size : llvm::concat<TermId>(launch.grid, launch.block))
    size = values.terms.unknown(unsignedType);
  for (const Variable& parameter :
       llvm::ArrayRef(kernel.function->variables).take_front(kernel.function->parameterCount)) {
    launch.arguments.push_back(values.terms.fresh(TermKind::Input, parameter.type));
    values.names[launch.arguments.back()] = kernel.location(parameter.name);
  }
  if (!all.emplace_back(analyses.get<Traces>().of(kernel), launch).trace.isComplete)
    analyses.partial.note(kernel, tooLongToTrace);
}

} // namespace cuda_tidy::device
