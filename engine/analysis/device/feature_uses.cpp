#include "engine/analysis/device/feature_uses.h"

#include "engine/analysis/device/views.h"
#include "engine/models/models.h"

namespace cuda_tidy::device {
namespace {

uint64_t allTargetsOf(const Unit& unit) {
  return llvm::maskTrailingOnes<uint64_t>(std::min<size_t>(unit.architecture.targets.size(), 63));
}

} // namespace

void FeatureUses::addKernel(const Routine& kernel) { visit(kernel, allTargetsOf(kernel.facts())); }

llvm::SmallVector<const Feature*, 1> FeatureUses::featuresAt(Site call) const {
  const Target target = program_.target(call);
  if (!target.callee || (!target.isLibrary() && !isAssembly(target.callee->name))) return {};
  return featuresOf(target.callee->name, call.function(), call.get());
}

bool FeatureUses::findFeatures(const Routine& routine) {
  bool found = false;
  forEachOp(routine, [&](Site site, const Op& op) {
    if (found || op.kind != OpKind::Call) return;
    const Routine* callee = program_.target(site).routine;
    found = callee ? usesFeatures(*callee) : !featuresAt(site).empty();
  });
  return found;
}

void FeatureUses::visit(const Routine& routine, uint64_t targets) {
  targets &= ~visitedFor_.lookup(&routine);
  if (targets == 0 || !usesFeatures(routine)) return;
  visitedFor_[&routine] |= targets;
  forEachOp(routine, [&](Site site, const Op& op) {
    if (op.kind != OpKind::Call) return;
    if (const Routine* callee = program_.target(site).routine) {
      if (callee->unit != routine.unit || !usesFeatures(*callee)) return;
      calls_.insert(calls_.begin(), site);
      visit(*callee, targets & targetsAt(site));
      calls_.erase(calls_.begin());
      return;
    }
    for (const Feature* feature : featuresAt(site)) {
      const uint64_t compiled = targets & targetsAt(site);
      if (compiled == 0 || hasOwnVersion(site)) return;
      FeatureUse& use = all.emplace_back(FeatureUse{.site = site, .feature = feature, .calls = calls_});
      for (const auto [index, target] : llvm::enumerate(routine.facts().architecture.targets))
        if (index < 64 && ((compiled >> index) & 1) != 0) use.targets.push_back(target);
    }
  });
}

uint64_t FeatureUses::targetsAt(Site site) {
  const Unit& unit = site.routine->facts();
  const Span span = site.get().span;
  const Span extent = site.function().extent;
  const Span lead = extent.contains(span) ? Span{span.file, extent.begin, span.end} : span;
  // This parse has one architecture's constants, and another's may leave the code out.
  if (textOf(sources_, unit, lead).contains("if constexpr") && hasArchitectureConstants(unit)) return 0;
  uint64_t targets = allTargetsOf(unit);
  for (const ArchitectureRegion& region : unit.architecture.regions)
    if (region.span.overlaps(region.directive ? span : lead)) targets &= region.targets;
  return targets;
}

bool FeatureUses::hasArchitectureConstants(const Unit& unit) {
  const auto givesConstant = [&](const ArchitectureRegion& region) {
    if (region.isSkipped || region.targets == allTargetsOf(unit)) return false;
    const auto holder = llvm::find_if(
        unit.functions, [&](const Function& each) { return each.extent.contains(region.span); });
    if (holder != unit.functions.end())
      return holder->result.bits != 0 &&
             textOf(sources_, unit, {holder->span.file, holder->extent.begin, holder->span.begin})
                 .contains("constexpr");
    const llvm::StringRef text = textOf(sources_, unit, region.span);
    return !region.directive || text.contains("const") || text.contains("enum") || text.contains("using ");
  };
  const auto [known, isNew] = hasConstants_.try_emplace(&unit);
  if (isNew) known->second = llvm::any_of(unit.architecture.regions, givesConstant);
  return known->second;
}

/// Projects define a missing function themselves, in text that only older architectures see.
bool FeatureUses::hasOwnVersion(Site call) const {
  const Unit& unit = call.routine->facts();
  const std::string& name = program_.target(call).callee->name;
  return llvm::any_of(unit.architecture.regions, [&](const ArchitectureRegion& region) {
    const llvm::StringRef text = region.isSkipped ? textOf(sources_, unit, region.span) : "";
    return text.contains(name) && (text.contains("__device__") || text.contains("define " + name));
  });
}

} // namespace cuda_tidy::device
