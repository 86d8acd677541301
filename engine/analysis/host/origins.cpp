#include "engine/analysis/host/origins.h"

#include "engine/analysis/lost_code.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"

namespace cuda_tidy::host {
namespace {

bool selectsElement(const Routine& routine, const Op& op) {
  return op.kind == OpKind::Element || op.kind == OpKind::Storage ||
         (op.kind == OpKind::Member && routine.facts().members[op.number].name == elementsMember);
}

/// The variable or member that holds what `access` loads, itself or as an element.
const Op& holderOf(Site access) {
  const Op* address = &access.function().operand(access.get(), 0);
  while (selectsElement(*access.routine, *address)) address = &access.function().operand(*address, 0);
  return *address;
}

bool isOfThis(const Function& function, const Op& member) {
  return function.isMethod && variableOf(function, function.operand(member, 0)) == 0;
}

} // namespace

/// Gathers every source of one slot's values, ignoring the order of statements.
class Origins::Search {
public:
  Search(Origins& origins, const LinkedUnit& unit)
      : origins_(origins), program_(origins.analyses_.program()), unit_(unit) {}

  Origin run(uint64_t slot) {
    intoSlot(slot);
    return isMixed_ ? Origin() : origin_;
  }

private:
  static constexpr size_t budget = 2000;

  bool isNew(Site site, bool asAddress) {
    isMixed_ |= seen_.size() > budget || site.function().hasLostCode;
    return !isMixed_ && seen_.insert({site.routine, (2 * site.op) + (asAddress ? 1 : 0)}).second;
  }
  const Uses& usesIn(const Routine& routine) { return origins_.analyses_.of<Uses>(routine); }

  void found(Space space, Site site) {
    isMixed_ |= space == Space::Unknown || (origin_.site && origin_.space != space);
    if (!origin_.site) origin_ = {.space = space, .site = site};
  }

  bool isOnlyLoaded(Site address) {
    return llvm::all_of(usesIn(*address.routine).usersOf(address.op),
                        [&](OpId user) { return address.function().ops[user].kind == OpKind::Load; });
  }

  void intoSlot(uint64_t slot) {
    const auto mentions = origins_.mentions_.find(slot);
    if (mentions == origins_.mentions_.end()) return;
    if (origins_.sifted_.insert(slot).second)
      std::erase_if(mentions->second, [&](Site mention) { return isOnlyLoaded(mention); });
    for (const Site mention : mentions->second)
      if (!isMixed_ && program_.canLink(unit_, *mention.routine->unit)) storedThrough(mention);
  }

  void storedThrough(Site address) {
    if (!isNew(address, true)) return;
    const Function& function = address.function();
    for (const OpId id : usesIn(*address.routine).usersOf(address.op)) {
      const Op& user = function.ops[id];
      const llvm::ArrayRef<OpId> operands = function.operandsOf(user);
      if (selectsElement(*address.routine, user) || user.kind == OpKind::Assign || user.kind == OpKind::Phi)
        storedThrough({address.routine, id});
      else if (user.kind == OpKind::Store && operands[1] != address.op)
        heldBy({address.routine, operands[1]});
      else if (user.kind == OpKind::Call)
        passedTo({address.routine, id}, llvm::find(operands, address.op) - operands.begin() - 1);
      else
        isMixed_ |=
            !llvm::is_contained({OpKind::Load, OpKind::Member, OpKind::Zero, OpKind::Forget, OpKind::Release,
                                 OpKind::EndLifetime, OpKind::Discard, OpKind::Launch},
                                user.kind);
    }
  }

  void passedTo(Site call, size_t argument) {
    const Target target = program_.target(call);
    if (target.model && target.model->effect == Effect::Allocate) return found(target.model->space, call);
    const llvm::ArrayRef<Argument> arguments = call.function().argumentsOf(call.get());
    if (argument >= arguments.size() || !arguments[argument].isWritable) return;
    const Routine* callee = target.routine;
    if (callee && argument < callee->function->parameterCount)
      storedThrough({callee, static_cast<OpId>(argument)});
    else
      isMixed_ = true;
  }

  void heldBy(Site value) {
    if (!isNew(value, false)) return;
    const Op& op = value.get();
    switch (op.kind) {
    case OpKind::Constant: isMixed_ |= op.number != 0; return;
    case OpKind::New: return found(Space::Pageable, value);
    case OpKind::Storage: return found(static_cast<Space>(op.number), value);
    case OpKind::Element:
    case OpKind::Convert: return heldBy({value.routine, value.function().operandsOf(op)[0]});
    case OpKind::Assign:
    case OpKind::Phi:
      for (const OpId operand : value.function().operandsOf(op)) heldBy({value.routine, operand});
      return;
    case OpKind::Undefined: return;
    case OpKind::Parameter: return passedAs(*value.routine, op.number);
    case OpKind::Load: return loadedBy(value);
    case OpKind::Call: return returnedBy(value);
    default: isMixed_ = true;
    }
  }

  void loadedBy(Site load) {
    const Routine& routine = *load.routine;
    const Op& holder = holderOf(load);
    if (const uint64_t slot = origins_.slotOf(routine, holder); slot != 0) return intoSlot(slot);
    if (holder.kind != OpKind::Local) {
      isMixed_ = true;
      return;
    }
    forEachOp(routine, [&](Site site, const Op& op) {
      if (op.kind == OpKind::Local && op.number == holder.number) storedThrough(site);
    });
  }

  void passedAs(const Routine& routine, uint32_t parameter) {
    isMixed_ |= origins_.analyses_.get<LostCode>().mayCall(routine) || routine.callers.empty() ||
                !routine.references.empty() || routine.function->isVirtual;
    for (const Site caller : routine.callers)
      if (parameter + 1 < caller.get().operandCount)
        heldBy({caller.routine, caller.function().operandsOf(caller.get())[parameter + 1]});
  }

  void returnedBy(Site call) {
    const Target target = program_.target(call);
    if (target.model && target.model->effect == Effect::Allocate) return found(target.model->space, call);
    isMixed_ |= !target.routine;
    if (!target.routine) return;
    forEachOp(*target.routine, [&](Site site, const Op& op) {
      if (op.kind == OpKind::Return && op.operandCount != 0)
        heldBy({site.routine, site.function().operandsOf(op)[0]});
    });
  }

  Origins& origins_;
  const Program& program_;
  const LinkedUnit& unit_;
  Origin origin_;
  bool isMixed_ = false;
  llvm::DenseSet<std::pair<const Routine*, uint32_t>> seen_;
};

Origins::Origins(Analyses& analyses) : analyses_(analyses) {
  llvm::StringMap<const LinkedUnit*> firstOfTarget;
  for (const LinkedUnit& unit : analyses.program().units()) {
    const bool standsAlone =
        unit.isDeviceView || llvm::any_of(unit.facts->functions, std::mem_fn(&Function::isMain));
    peers_[&unit] = standsAlone ? &unit : firstOfTarget.try_emplace(unit.target, &unit).first->second;
  }
  for (const Routine& routine : analyses.program().routines())
    if (routine.function->runsOnHost() && !routine.unit->isDeviceView && !routine.function->isPattern)
      forEachOp(routine, [&](Site site, const Op& op) {
        if (const uint64_t slot = slotOf(routine, op); slot != 0) mentions_[slot].push_back(site);
      });
}

uint64_t Origins::slotOf(const Routine& routine, const Op& op) const {
  if (op.kind == OpKind::Member) return routine.facts().members[op.number].identity;
  if (op.kind != OpKind::Global) return 0;
  return reinterpret_cast<uintptr_t>(analyses_.program().definitionOf(routine, op.number).second);
}

std::optional<Origins::Origin> Origins::of(Site load) {
  const Routine& routine = *load.routine;
  const Op& holder = holderOf(load);
  const uint64_t slot = slotOf(routine, holder);
  if (slot == 0) return {};
  // Code that is not in sight may set a public member, and often uses one struct for both host and device.
  if (holder.kind == OpKind::Member && routine.facts().members[holder.number].isPublic &&
      !isOfThis(load.function(), holder) && !analyses_.program().isInExecutable(*routine.unit))
    return Origin();
  const Unit& facts = routine.facts();
  if (analyses_.get<LostCode>().mayName(*routine.unit, holder.kind == OpKind::Member
                                                           ? facts.members[holder.number].name
                                                           : facts.globals[holder.number].word))
    return Origin();
  const auto [known, isNew] = known_.try_emplace({slot, peers_.lookup(routine.unit)});
  if (isNew) known->second = Search(*this, *routine.unit).run(slot);
  return known->second;
}

} // namespace cuda_tidy::host
