// What each op and each call does to the tracer's values.

#include "engine/analysis/device/tracer.h"

#include "engine/analysis/device/intrinsic_calls.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::device {
namespace {

constexpr size_t deepestCall = 24;
/// A longer function is followed only if it uses barriers, warps or shared memory itself.
constexpr size_t longestHelper = 150;
constexpr std::array components{symbolOf("x"), symbolOf("y"), symbolOf("z"), symbolOf("w")};
/// A member that only the block's group has, and that its copies keep.
constexpr Symbol blockMark = symbolOf("#block");

} // namespace

TermId Tracer::evaluate(Frame& frame, Site site) {
  const Op& op = site.get();
  llvm::SmallVector<TermId, 8> operands;
  for (const OpId operand : frame.function.operandsOf(op))
    operands.push_back(frame.values[operand] != 0 ? frame.values[operand] : terms_.unknown());
  switch (op.kind) {
  case OpKind::Constant: return terms_.constant(op.number, op.type);
  case OpKind::Local: return frame.variables[op.number];
  case OpKind::Global: return globalAddress(frame.routine, op.number);
  case OpKind::Builtin:
    return terms_.builtin(static_cast<BuiltinVariable>(op.number / 3), static_cast<int>(op.number % 3));
  case OpKind::Member: return terms_.member(operands[0], frame.routine.facts().members[op.number].name);
  case OpKind::Element: return terms_.element(operands[0], operands[1], op.number);
  case OpKind::Binary: return terms_.binary(op.operation, operands[0], operands[1], op.type);
  case OpKind::Not: return terms_.make({.kind = TermKind::Not, .type = op.type, .a = operands[0]});
  case OpKind::Convert: return terms_.convert(operands[0], op.type);
  // Without operands it is a floating-point literal, or something else that no thread has its own of.
  case OpKind::Unknown: return terms_.derived(terms_.size(), operands, op.type);
  case OpKind::Load: return load(site, operands[0], op.type);
  case OpKind::Call: return call(site, llvm::ArrayRef(operands).drop_front());
  case OpKind::Store:
    if (terms_[operands[0]].pointsToPrivate) {
      memory_.store(operands[0], operands[1], reach_);
      break;
    }
    write(site, operands[0]);
    if (terms_[operands[0]].pointsToShared && terms_[operands[1]].kind == TermKind::Load)
      trace_.events.back().source = terms_[operands[1]].a;
    if (terms_[operands[1]].pointsToShared) emit(EventKind::Opaque, site);
    break;
  case OpKind::CopyObject:
    if (!terms_[operands[1]].pointsToPrivate)
      fill(site, operands[0], load(site, operands[1], {}));
    else if (terms_[operands[0]].pointsToPrivate)
      memory_.copy(operands[0], operands[1], reach_);
    else
      write(site, operands[0]);
    break;
  case OpKind::Zero: fill(site, operands[0], terms_.constant(0)); break;
  case OpKind::Forget: fill(site, operands[0], terms_.unknown()); break;
  case OpKind::Opaque: emit(EventKind::Opaque, site); break;
  default: break;
  }
  return 0;
}

TermId Tracer::globalAddress(const Routine& routine, uint32_t index) {
  const Global& global = routine.facts().globals[index];
  TermId& address = globals_[&global];
  if (address != 0) return address;
  if (global.space != Space::Shared && global.space != Space::DynamicShared)
    return address = terms_.fresh(TermKind::Input, pointerType);
  // All dynamic shared arrays start at one address.
  const int64_t bytes = global.space == Space::Shared ? std::max<int64_t>(global.bytes, 1) : 0;
  const auto dynamic = std::ranges::find(trace_.shared, 0, &SharedVariable::bytes);
  const int64_t number = (bytes == 0 ? dynamic : trace_.shared.end()) - trace_.shared.begin();
  if (number == std::ssize(trace_.shared))
    trace_.shared.push_back({.name = routine.location(global.name), .bytes = bytes});
  return address = terms_.make({.kind = TermKind::Shared, .pointsToShared = true, .number = number});
}

TermId Tracer::baseOf(TermId address) const {
  while (terms_[address].kind == TermKind::Member || terms_[address].kind == TermKind::Element ||
         terms_[address].kind == TermKind::Carried)
    address = terms_[address].a;
  return address;
}

TermId Tracer::load(Site site, TermId address, ScalarType type) {
  if (terms_[address].pointsToPrivate) return memory_.load(address, type, reach_);
  int64_t version = versions_.lookup(baseOf(address));
  if (terms_[address].pointsToShared) {
    emit(EventKind::Read, site).address = address;
    version += barriers_;
  }
  return terms_.make({.kind = TermKind::Load, .type = type, .a = address, .number = version});
}

void Tracer::write(Site site, TermId address, EventKind kind) {
  const TermId base = baseOf(address);
  ++versions_[base];
  if (terms_[address].pointsToShared)
    emit(kind, site).address = address;
  else if (terms_[base].kind == TermKind::Unknown || terms_[base].kind == TermKind::Derived)
    trace_.hasStrayWrites = true;
}

void Tracer::fill(Site site, TermId address, TermId value) {
  if (terms_[address].pointsToPrivate)
    memory_.fill(address, value, reach_);
  else
    write(site, address);
}

TermId Tracer::call(Site site, llvm::ArrayRef<TermId> arguments) {
  const Target target = program_.target(site);
  if (target.routine && running_.size() < deepestCall && !llvm::is_contained(running_, target.routine)) {
    const auto isShared = [&](TermId argument) { return terms_[argument].pointsToShared; };
    if (target.routine->function->ops.size() > longestHelper && !cooperates_(*target.routine) &&
        llvm::none_of(arguments, isShared)) {
      trace_.hasStrayWrites |= !trace_.shared.empty();
      return unknownCall(site, arguments, /*maySynchronize=*/false);
    }
    trace_.calls.push_back({.site = site, .caller = call_});
    const llvm::SaveAndRestore inner(call_, static_cast<uint32_t>(trace_.calls.size() - 1));
    return run(*target.routine, arguments);
  }
  if (const Intrinsic* intrinsic = intrinsicAt(program_, site))
    return intrinsicCall(site, *intrinsic, arguments);
  if (target.isLibrary()) return libraryCall(site, symbolOf(target.callee->name), arguments);
  return unknownCall(site, arguments, /*maySynchronize=*/true);
}

TermId Tracer::intrinsicCall(Site site, const Intrinsic& intrinsic, llvm::ArrayRef<TermId> arguments) {
  const auto argument = [&](int8_t index) {
    return index >= 0 && index < std::ssize(arguments) ? arguments[index] : 0;
  };
  const ScalarType type = site.get().type;
  const TermId rank = terms_.make({.kind = TermKind::Rank, .type = unsignedType});
  const auto blockSize = [&] {
    TermId size = terms_.builtin(BuiltinVariable::BlockDim, 0);
    for (const int axis : {1, 2})
      size = terms_.binary(Operator::Multiply, size, terms_.builtin(BuiltinVariable::BlockDim, axis),
                           unsignedType);
    return size;
  };
  switch (intrinsic.role) {
  case Role::Barrier:
    emit(EventKind::Barrier, site).intrinsic = &intrinsic;
    return terms_.fresh(TermKind::Input, type);
  case Role::GroupBarrier: {
    const TermId mark = terms_.member(argument(0), blockMark);
    const bool isBlock = memory_.holdsValue(mark) && terms_.constantOf(memory_.load(mark, {}, reach_)) == 1;
    emit(isBlock ? EventKind::Barrier : EventKind::Opaque, site);
    return 0;
  }
  case Role::BlockGroup:
    memory_.store(terms_.member(argument(0), blockMark), terms_.constant(1), reach_);
    return 0;
  case Role::Lane:
    memory_.store(argument(0),
                  terms_.binary(Operator::And, rank, terms_.constant(31, unsignedType), unsignedType),
                  reach_);
    return 0;
  case Role::Vector:
    for (const auto [name, value] : llvm::zip(components, arguments.drop_back(arguments.empty() ? 0 : 1)))
      memory_.store(terms_.member(arguments.back(), name), value, reach_);
    return 0;
  case Role::BlockPrimitive:
    emit(EventKind::Barrier, site).intrinsic = &intrinsic;
    return unknownCall(site, arguments, /*maySynchronize=*/true);
  case Role::Warp: {
    Event& event = emit(EventKind::WarpCall, site);
    event.intrinsic = &intrinsic;
    event.mask = argument(intrinsic.mask);
    event.width = argument(intrinsic.width);
    return unknownCall(site, arguments, /*maySynchronize=*/false);
  }
  case Role::Atomic:
  case Role::Exchange:
    if (arguments.empty()) return 0;
    write(site, arguments.front(), EventKind::Atomic);
    if (terms_[arguments.front()].pointsToShared) trace_.events.back().intrinsic = &intrinsic;
    return terms_.fresh(TermKind::Ticket, type);
  case Role::Load:
    return arguments.size() == 1 ? load(site, arguments.front(), type) : libraryCall(site, 0, arguments);
  case Role::Store:
    if (!arguments.empty()) write(site, arguments.front());
    return 0;
  case Role::ThreadRank: return rank;
  case Role::BlockSize: return blockSize();
  case Role::GridRank: {
    const TermId first = terms_.binary(Operator::Multiply, terms_.builtin(BuiltinVariable::BlockIdx, 0),
                                       blockSize(), unsignedType);
    return terms_.convert(terms_.binary(Operator::Add, first, rank, unsignedType), type);
  }
  case Role::GridSize: return terms_.fresh(TermKind::Input, type);
  case Role::ThreadIndex:
  case Role::BlockIndex:
    for (const auto [axis, name] : llvm::enumerate(llvm::ArrayRef(components).drop_back()))
      memory_.store(terms_.member(arguments.back(), name),
                    terms_.builtin(intrinsic.role == Role::ThreadIndex ? BuiltinVariable::ThreadIdx
                                                                       : BuiltinVariable::BlockIdx,
                                   static_cast<int>(axis)),
                    reach_);
    return 0;
  case Role::Exit: trap(); return 0;
  case Role::Inert: return unknownCall(site, arguments, /*maySynchronize=*/false);
  case Role::Opaque: return unknownCall(site, arguments, /*maySynchronize=*/true);
  }
  return 0;
}

/// What the table leaves out is mathematics: a function of its arguments.
TermId Tracer::libraryCall(Site site, Symbol name, llvm::ArrayRef<TermId> arguments) {
  llvm::SmallVector<TermId> inputs;
  llvm::SmallVector<TermId> outputs;
  for (const auto [value, argument] : llvm::zip(arguments, site.function().argumentsOf(site.get()))) {
    const Term term = terms_[value];
    const bool isOutput = argument.isWritable && !argument.isObject;
    if (term.pointsToShared && isOutput) return unknownCall(site, arguments, /*maySynchronize=*/true);
    if (term.pointsToPrivate && isOutput) outputs.push_back(value);
    // The address for a result has no place in the source.
    if (term.pointsToPrivate && (argument.span || !isOutput))
      inputs.push_back(memory_.contents(value, reach_));
    else if (!term.pointsToPrivate)
      inputs.push_back(argument.className != 0 || term.pointsToShared ? load(site, value, {}) : value);
  }
  const ScalarType type = site.get().type;
  const TermId result = inputs.empty() ? terms_.unknown() : terms_.derived(name, inputs, type);
  for (const TermId output : outputs) memory_.fill(output, result, reach_);
  // A pointer or a reference that comes back may be any of those that went in.
  return type.kind == ScalarType::Pointer ? terms_.unknown() : result;
}

TermId Tracer::unknownCall(Site site, llvm::ArrayRef<TermId> arguments, bool maySynchronize) {
  for (const auto [value, argument] : llvm::zip(arguments, site.function().argumentsOf(site.get()))) {
    maySynchronize |= terms_[value].pointsToShared;
    if (argument.isWritable) memory_.forget(value);
  }
  if (maySynchronize) emit(EventKind::Opaque, site);
  return terms_.unknown();
}

} // namespace cuda_tidy::device
