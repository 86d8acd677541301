#include "engine/analysis/callbacks.h"
#include "engine/ir/control_flow.h"
#include "engine/models/model.h"

namespace cuda_tidy {
namespace {

/// A closure is handed on within this many ops of being made.
constexpr OpId searchedOps = 400;

/// The variable that a value is the address of, or is loaded from; else `none`.
uint32_t variableBehind(const Function& function, const Op& value) {
  const Op* op = &value;
  while (op->kind == OpKind::Member || op->kind == OpKind::Element || op->kind == OpKind::Load)
    op = &function.operand(*op, 0);
  return op->kind == OpKind::Local ? op->number : variableOf(function, *op);
}

/// The call that is given the function, or the closure that holds it.
Site receiverOf(Site reference) {
  const Function& function = reference.function();
  const Op& use = reference.get();
  if (use.kind == OpKind::Call) return reference;
  const uint32_t holder =
      variableBehind(function, use.kind == OpKind::Store ? function.operand(use, 0) : use);
  if (holder == none && use.kind != OpKind::Unknown) return {};
  for (OpId id = reference.op; id < std::min<size_t>(function.ops.size(), reference.op + searchedOps); ++id) {
    const Op& op = function.ops[id];
    const auto isHolder = [&](OpId operand) {
      return variableBehind(function, function.ops[operand]) == holder;
    };
    // The lowering marks what a library may call with an Unknown op just before the call.
    if (op.kind == OpKind::Call &&
        (use.kind == OpKind::Unknown || llvm::any_of(function.operandsOf(op), isHolder)))
      return {reference.routine, id};
  }
  return {};
}

} // namespace

CallbackUse useOfCallback(const Program& program, Site reference) {
  // The deleter of a smart pointer.
  if (reference.get().kind == OpKind::Release) return CallbackUse::Later;
  const Site receiver = receiverOf(reference);
  const Target target = receiver ? program.target(receiver) : Target();
  if (!target.callee) return CallbackUse::InProject;
  const llvm::StringRef name = target.callee->name;
  if (has(target.model, Attribute::CallsFromPython)) return CallbackUse::FromPython;
  if (has(target.model, Attribute::StartsThread)) return CallbackUse::OnAnotherThread;
  if (has(target.model, Attribute::KeepsCallback)) return CallbackUse::Later;
  if (target.routine) return CallbackUse::InProject;
  if (!target.isLibrary()) return CallbackUse::InUnseenCode;
  // An algorithm is done with its function when it returns. An object may keep it.
  const bool isAlgorithm = !target.callee->isMethod && name.contains("::");
  const bool makes = reference.get().kind == OpKind::Unknown && name.contains("::emplace");
  return isAlgorithm || makes ? CallbackUse::AtOnce : CallbackUse::Later;
}

Site referenceUsedAs(const Program& program, const Routine& routine, CallbackUse use) {
  const auto found =
      llvm::find_if(routine.references, [&](Site each) { return useOfCallback(program, each) == use; });
  return found == routine.references.end() ? Site() : *found;
}

} // namespace cuda_tidy
