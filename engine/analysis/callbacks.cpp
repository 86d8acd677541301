#include "engine/analysis/callbacks.h"

namespace cuda_tidy {
namespace {

/// A closure is handed on within this many ops of being made.
constexpr OpId searchedOps = 400;

/// The variable that a value is the address of, or is loaded from; else `none`.
uint32_t variableBehind(const Function& function, const Op& value) {
  const Op* op = &value;
  while (op->kind == OpKind::Member || op->kind == OpKind::Element || op->kind == OpKind::Load)
    op = &function.operand(*op, 0);
  return op->kind == OpKind::Local ? op->number : none;
}

/// The call that is given the function, or the closure that holds it.
Site receiverOf(Site reference) {
  const Function& function = reference.function();
  const Op& use = reference.get();
  if (use.kind == OpKind::Call) return reference;
  if (use.kind != OpKind::Store && use.kind != OpKind::Unknown) return {};
  const uint32_t holder =
      use.kind == OpKind::Store ? variableBehind(function, function.operand(use, 0)) : none;
  if (use.kind == OpKind::Store && holder == none) return {};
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
  const auto startsWithAny = [&](std::initializer_list<llvm::StringRef> prefixes) {
    return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
  };
  if (startsWithAny({"pybind11::", "nanobind::", "boost::python::", "torch::Library::", "torch::class_::",
                     "torch::CppFunction::", "torch::wrap_pybind_function", "c10::RegisterOperators::"}))
    return CallbackUse::FromPython;
  if (startsWithAny({"std::thread::", "std::jthread::", "std::async", "pthread_create", "thrd_create"}))
    return CallbackUse::OnAnotherThread;
  if (target.routine) return CallbackUse::InProject;
  if (!target.isLibrary()) return CallbackUse::InUnseenCode;
  // An algorithm is done with its function when it returns. An object may keep it.
  const bool isAlgorithm =
      !target.callee->isMethod && name.contains("::") &&
      !startsWithAny({"std::atexit", "std::at_quick_exit", "std::set_terminate", "std::signal", "std::bind"});
  const bool makes = reference.get().kind == OpKind::Unknown && name.contains("::emplace");
  return isAlgorithm || makes ? CallbackUse::AtOnce : CallbackUse::Later;
}

Site referenceUsedAs(const Program& program, const Routine& routine, CallbackUse use) {
  const auto found =
      llvm::find_if(routine.references, [&](Site each) { return useOfCallback(program, each) == use; });
  return found == routine.references.end() ? Site() : *found;
}

} // namespace cuda_tidy
