#include "engine/analysis/tensor_code.h"

#include "engine/models/api.h"

namespace cuda_tidy {
namespace {

TorchRole roleOf(const Target& target) {
  return target.callee ? torchRoleOf(target.callee->name) : TorchRole::None;
}

/// A temporary guard is gone by the end of its statement.
bool constructsTemporary(Site call) {
  const Op& object = call.function().operand(call.get(), 1);
  return object.kind == OpKind::Local && !call.function().variables[object.number].name;
}

} // namespace

Site siteOfLambda(const Routine& routine) {
  if (!routine.function->name.ends_with("operator()")) return {};
  for (const Site site : llvm::concat<const Site>(routine.references, routine.callers))
    if (site.routine != &routine && site.routine->unit == routine.unit &&
        (site.get().kind == OpKind::Store || site.function().extent.contains(routine.function->span)))
      return site;
  return {};
}

bool isLaunch(const Program& program, Site site) {
  const ApiFunction* api = site.get().kind == OpKind::Call ? program.target(site).api : nullptr;
  return site.get().kind == OpKind::Launch ||
         (api && (api->effect == Effect::Launch || api->effect == Effect::LaunchByConfig));
}

TensorCode::TensorCode(Analyses& analyses) : program_(analyses.program()) {
  for (const LinkedUnit& unit : program_.units())
    if (llvm::any_of(unit.facts->callees,
                     [](const Callee& each) { return torchRoleOf(each.name) == TorchRole::TensorData; }))
      units_.insert(unit.facts);
}

Site TensorCode::tensorUse(const Routine& routine) {
  if (!units_.contains(&routine.facts())) return {};
  if (const auto [known, isNew] = tensorUses_.try_emplace(&routine); !isNew) return known->second;
  Site found;
  forEachOp(routine, [&](Site site, const Op& op) {
    if (found || op.kind != OpKind::Call) return;
    const Target target = program_.target(site);
    if (roleOf(target) == TorchRole::TensorData)
      found = site;
    else if (target.routine)
      found = tensorUse(*target.routine);
  });
  return tensorUses_[&routine] = found;
}

Site TensorCode::deviceChoice(const Routine& routine) {
  if (const auto [known, isNew] = deviceChoices_.try_emplace(&routine); !isNew) return known->second;
  Site found;
  forEachOp(routine, [&](Site site, const Op& op) {
    if (found || (op.kind != OpKind::Call && op.kind != OpKind::Opaque)) return;
    const Target target = op.kind == OpKind::Call ? program_.target(site) : Target();
    const TorchRole role = roleOf(target);
    if (role == TorchRole::DeviceGuard) {
      if (op.operandCount > 1 && !constructsTemporary(site)) found = site;
    } else if (op.kind == OpKind::Opaque || role == TorchRole::DeviceChoice ||
               (target.routine &&
                !target.routine->facts().files[target.routine->function->span.file].isSystem &&
                deviceChoice(*target.routine))) {
      found = site;
    }
  });
  return deviceChoices_[&routine] = found;
}

} // namespace cuda_tidy
