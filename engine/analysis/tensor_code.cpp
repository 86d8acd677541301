#include "engine/analysis/tensor_code.h"

#include "engine/models/models.h"

namespace cuda_tidy {
namespace {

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
  return site.get().kind == OpKind::Launch || effectOf(program.modelAt(site)) == Effect::Launch;
}

TensorCode::TensorCode(Analyses& analyses) : program_(analyses.program()) {
  for (const LinkedUnit& unit : program_.units())
    if (llvm::any_of(program_.modelsOf(unit),
                     [](const Model* model) { return has(model, Attribute::TensorData); }))
      units_.insert(unit.facts);
}

Site TensorCode::findTensorUse(const Routine& routine) {
  Site found;
  forEachOp(routine, [&](Site site, const Op& op) {
    if (found || op.kind != OpKind::Call) return;
    const Target target = program_.target(site);
    if (has(target.model, Attribute::TensorData))
      found = site;
    else if (target.routine)
      found = tensorUse(*target.routine);
  });
  return found;
}

Site TensorCode::findDeviceChoice(const Routine& routine) {
  Site found;
  forEachOp(routine, [&](Site site, const Op& op) {
    if (found || (op.kind != OpKind::Call && op.kind != OpKind::Opaque)) return;
    const Target target = op.kind == OpKind::Call ? program_.target(site) : Target();
    if (has(target.model, Attribute::DeviceGuard)) {
      if (op.operandCount > 1 && !constructsTemporary(site)) found = site;
    } else if (op.kind == OpKind::Opaque || has(target.model, Attribute::DeviceChoice) ||
               (target.routine &&
                !target.routine->facts().files[target.routine->function->span.file].isSystem &&
                deviceChoice(*target.routine))) {
      found = site;
    }
  });
  return found;
}

} // namespace cuda_tidy
