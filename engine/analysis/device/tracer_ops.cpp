// What each op and each call does to the tracer's values.

#include "engine/analysis/device/tracer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::device {
namespace {

constexpr int deepestCall = 24;
/// Once half the steps are gone, a longer function is followed only if it uses barriers, warps or shared
/// memory.
constexpr size_t longestHelper = 100;
constexpr std::array components{symbolOf("x"), symbolOf("y"), symbolOf("z"), symbolOf("w")};
/// A member that only the block's group has, and that its copies keep.
constexpr Symbol blockMark = symbolOf("#block");
/// Where a block primitive keeps the address of its shared memory.
constexpr Symbol storageMember = symbolOf("#storage");

} // namespace

TermId Tracer::execute(const Op& op, Arguments operands) {
  llvm::SmallVector<TermId, 8> in(operands);
  for (TermId& operand : in)
    if (operand == undefined) operand = terms_.unknown();
  switch (op.kind) {
  case OpKind::Local:
    if (const Variable& variable = frame().function.variables[op.number];
        variable.isArray && variable.name && !trace_.localArrays.contains(frame().variables[op.number]))
      trace_.localArrays[frame().variables[op.number]] = {frame().routine.location(variable.name),
                                                          variable.bytes};
    return frame().variables[op.number];
  case OpKind::Global: return addressOfGlobal(op.number);
  case OpKind::Builtin:
    if (op.number == threadRank) return terms_.make({.kind = TermKind::Rank, .type = unsignedType});
    return terms_.builtin(static_cast<BuiltinVariable>(op.number / 3), op.number % 3);
  case OpKind::Load: return load(in[0], op.type, op.number);
  case OpKind::Call: return call(llvm::ArrayRef(in).drop_front());
  case OpKind::Store: store(in[0], in[1], op.number); break;
  case OpKind::CopyObject: copyObject(in[0], in[1], op.number); break;
  case OpKind::Zero: fill(in[0], terms_.constant(0)); break;
  case OpKind::Forget: fill(in[0], terms_.unknown()); break;
  case OpKind::Release:
  case OpKind::EndLifetime: break;
  case OpKind::Opaque:
    trace_.hasSkippedCalls = true;
    emit(EventKind::Opaque);
    [[fallthrough]];
  default: return terms_.unknown(op.type);
  }
  return undefined;
}

TermId Tracer::addressOfGlobal(uint32_t index) {
  const Global& global = frame().routine.facts().globals[index];
  TermId& address = globals_[&global];
  if (address != undefined) return address;
  const bool isShared = global.space == Space::Shared || global.space == Space::DynamicShared;
  std::vector<TracedVariable>& variables = isShared ? trace_.shared : trace_.globals;
  // All dynamic shared arrays start at one address.
  const auto same = global.space == Space::DynamicShared
                        ? std::ranges::find(variables, 0, &TracedVariable::bytes)
                        : variables.end();
  const int64_t number = same - variables.begin();
  if (same == variables.end())
    variables.push_back({.name = frame().routine.location(global.name),
                         .bytes = global.space == Space::DynamicShared
                                      ? 0
                                      : std::max<int64_t>(global.bytes, isShared ? 1 : 0)});
  return address = terms_.make({.kind = TermKind::Variable,
                                .type = pointerType,
                                .traits = static_cast<Traits>(isShared ? PointsToShared : 0),
                                .number = number});
}

void Tracer::noteArithmetic(TermId left, TermId right) {
  Event& event = trace_.arithmetic.emplace_back(eventHere(EventKind::Arithmetic));
  event.value = left;
  event.second = right;
}

bool Tracer::access(EventKind kind, TermId address, int64_t bytes, TermId value, const Model* model) {
  const TermId base = trace_.baseOf(address);
  if (isPrivate(address) && !trace_.localArrays.contains(base)) return false;
  const Op& op = cursor_.site().get();
  Event event = eventHere(kind);
  event.isPolling = cursor_.isPolling();
  event.address = address;
  event.bytes = bytes;
  event.alignment =
      op.kind == OpKind::CopyObject || bytes > 16 || !llvm::isPowerOf2_64(bytes) ? op.alignment : bytes;
  event.position = trace_.events.size();
  event.value = value;
  event.model = model;
  trace_.accesses.push_back(event);
  if (isPrivate(address)) return false;
  const bool isShared = terms_[address].has(PointsToShared);
  if (kind != EventKind::Read) {
    ++versions_[base];
    trace_.writtenPlaces.insert(trace_.placeKeyOf(address));
    trace_.hasStrayWrites |=
        !isShared && (terms_[base].kind == TermKind::Unknown || terms_[base].kind == TermKind::Derived);
  }
  if (isShared) trace_.events.push_back(event);
  return isShared;
}

TermId Tracer::load(TermId address, ScalarType type, int64_t bytes) {
  const bool isShared = access(EventKind::Read, address, bytes);
  if (!isPrivate(address))
    return terms_.make({.kind = TermKind::Load,
                        .type = type,
                        .traits = HasUnknown,
                        .a = address,
                        .number = versions_.lookup(trace_.baseOf(address)) + (isShared ? barriers_ : 0)});
  const TermId value = memory_.load(address, type, cursor_.reach);
  return value != undefined ? value : terms_.unknown(type);
}

void Tracer::store(TermId address, TermId value, int64_t bytes) {
  access(EventKind::Write, address, bytes, value);
  if (isPrivate(address))
    memory_.store(address, value, cursor_.reach);
  else if (terms_[value].has(PointsToShared))
    emit(EventKind::Opaque);
}

void Tracer::copyObject(TermId destination, TermId source, int64_t bytes) {
  if (!isPrivate(source)) return fill(destination, load(source, {}, bytes), bytes);
  access(EventKind::Read, source, bytes);
  access(EventKind::Write, destination, bytes);
  if (isPrivate(destination)) memory_.copy(destination, source, cursor_.reach);
}

void Tracer::fill(TermId address, TermId value, int64_t bytes) {
  access(EventKind::Write, address, bytes, value);
  if (isPrivate(address)) memory_.fill(address, value, cursor_.reach);
}

TermId Tracer::call(Arguments arguments) {
  const Site site = cursor_.site();
  const Target target = program_.target(site);
  const bool isDescribed =
      target.model && target.model->isFromUser && target.model->effect >= Effect::Barrier;
  if (target.routine && !isDescribed && callDepth() < deepestCall && !isRunning(*target.routine)) {
    const auto isShared = [&](TermId argument) { return terms_[argument].has(PointsToShared); };
    if (target.routine->function->ops.size() > longestHelper && !budget_.isUnder(2) &&
        !analyses_.get<Traces>().cooperates(*target.routine) && llvm::none_of(arguments, isShared)) {
      trace_.hasStrayWrites |= !trace_.shared.empty();
      trace_.hasSkippedCalls = true;
      return unknownCall(arguments, /*maySynchronize=*/false);
    }
    trace_.calls.push_back({.site = site, .caller = call_});
    const llvm::SaveAndRestore inner(call_, static_cast<uint32_t>(trace_.calls.size() - 1));
    return follow(*target.routine, arguments);
  }
  if (has(target.model, Attribute::Dereferences)) {
    for (const auto [value, argument] : llvm::zip(arguments, site.function().argumentsOf(site.get()))) {
      if (terms_[value].type != pointerType || isPrivate(value)) continue;
      Event& use =
          trace_.accesses.emplace_back(eventHere(argument.isWritable ? EventKind::Write : EventKind::Read));
      use.address = value;
    }
  }
  if (const Effect effect = deviceEffectOf(target); effect != Effect::None)
    return modelledCall(effect, target.model, arguments);
  if (target.isLibrary()) return pureCall(symbolOf(target.callee->name), arguments);
  trace_.hasSkippedCalls = true;
  return unknownCall(arguments, /*maySynchronize=*/true);
}

TermId Tracer::modelledCall(Effect effect, const Model* model, Arguments arguments) {
  const auto argument = [&](int position) {
    return position >= 0 && position < std::ssize(arguments) ? arguments[position] : undefined;
  };
  const Op& op = cursor_.site().get();
  const llvm::ArrayRef<Argument> passing = frame().function.argumentsOf(op);
  const TermId pointer = model ? argument(model->destination) : undefined;
  const uint32_t bytes = pointer != undefined ? passing[model->destination].pointeeSize : 0;
  switch (effect) {
  case Effect::Barrier:
    emit(EventKind::Barrier).model = model;
    trace_.events.back().isGridWide = model->has(Attribute::GridWide);
    return terms_.fresh(TermKind::External, op.type);
  case Effect::GroupBarrier: return groupBarrier(model, arguments);
  case Effect::BlockStorage:
    memory_.store(terms_.member(argument(0), storageMember), pointer, cursor_.reach);
    return undefined;
  case Effect::BlockPrimitive: {
    const TermId storage =
        memory_.load(terms_.member(argument(0), storageMember), pointerType, cursor_.reach);
    emit(EventKind::Barrier).model = model;
    trace_.events.back().storage = terms_[storage].has(PointsToShared) ? storage : undefined;
    trace_.hasStrayWrites = true;
    return unknownCall(arguments.drop_front(arguments.empty() ? 0 : 1), /*maySynchronize=*/false);
  }
  case Effect::Warp:
  case Effect::Shuffle:
  case Effect::ShuffleDown:
  case Effect::ShuffleUp:
  case Effect::ShuffleXor:
  case Effect::VoteAny:
  case Effect::VoteAll: return warpCall(model, arguments);
  case Effect::Fence: emit(EventKind::Fence); return undefined;
  case Effect::AsyncCopy: {
    Event& copy = copies_.emplace_back(eventHere(EventKind::Write));
    copy.address = pointer;
    copy.bytes = terms_.constantOf(argument(model->bytes)).value_or(0);
    copy.model = model;
    trace_.hasStrayWrites = true;
    return undefined;
  }
  case Effect::AsyncWait: waitForCopies(argument(model->count)); return undefined;
  case Effect::Atomic:
  case Effect::Exchange:
    if (pointer == undefined) return undefined;
    access(EventKind::Atomic, pointer, bytes, undefined, model);
    return terms_.fresh(TermKind::Ticket, op.type);
  case Effect::Load:
    if (arguments.size() == 1) return load(pointer, op.type, bytes);
    if (arguments.size() == 2) copyObject(arguments.back(), pointer, bytes);
    return terms_.unknown(op.type);
  case Effect::Store:
    if (pointer != undefined) access(EventKind::Write, pointer, bytes);
    return undefined;
  case Effect::Vector:
    for (const auto [name, value] : llvm::zip(components, arguments.drop_back(arguments.empty() ? 0 : 1)))
      memory_.store(terms_.member(arguments.back(), name), value, cursor_.reach);
    return undefined;
  case Effect::Trap: trap(); return undefined;
  case Effect::Inert: return unknownCall(arguments, /*maySynchronize=*/false);
  case Effect::Opaque: return unknownCall(arguments, /*maySynchronize=*/true);
  default: return groupQuery(effect, arguments);
  }
}

TermId Tracer::warpCall(const Model* model, Arguments arguments) {
  const auto argument = [&](int position) {
    return position >= 0 && position < std::ssize(arguments) ? arguments[position] : undefined;
  };
  Event& event = emit(EventKind::WarpCall);
  event.model = model;
  event.mask = argument(model->mask);
  event.width = argument(model->width);
  event.value = argument(model->value);
  const bool isVote = model->effect == Effect::VoteAny || model->effect == Effect::VoteAll;
  if (!isVote || terms_.constantOf(event.mask) != UINT32_MAX)
    return unknownCall(arguments, /*maySynchronize=*/false);
  return terms_.make({.kind = TermKind::Vote,
                      .type = cursor_.site().get().type,
                      .a = event.value,
                      .number = model->effect == Effect::VoteAll ? 1 : 0});
}

TermId Tracer::groupBarrier(const Model* model, Arguments arguments) {
  const Symbol group =
      arguments.empty() ? 0 : frame().function.argumentsOf(cursor_.site().get()).front().className;
  const bool isBlock =
      llvm::is_contained({symbolOf("thread_block"), symbolOf("grid_group"), symbolOf("cluster_group")},
                         group) ||
      (group != 0 && terms_.constantOf(memory_.load(terms_.member(arguments.front(), blockMark), indexType,
                                                    cursor_.reach)) == 1);
  Event& event = emit(isBlock ? EventKind::Barrier : EventKind::Opaque);
  event.model = model;
  event.isGridWide = group == symbolOf("grid_group");
  return undefined;
}

/// The copies count as writes that are made here. A pipeline of several stages is not followed.
void Tracer::waitForCopies(TermId pending) {
  const bool isSimple = terms_.constantOf(pending) == 0 && llvm::all_of(copies_, [&](const Event& copy) {
                          return copy.loop == loop_ && terms_[copy.address].has(PointsToShared) &&
                                 predicates_.implies(copy.reach, cursor_.reach);
                        });
  if (isSimple) llvm::append_range(trace_.events, copies_);
  if (!isSimple || copies_.empty()) emit(EventKind::Opaque);
  copies_.clear();
}

/// Where the thread lies in its warp, its block or the grid.
TermId Tracer::groupQuery(Effect effect, Arguments arguments) {
  const auto combine = [&](Operator operation, TermId left, TermId right) {
    return terms_.binary(operation, left, right, unsignedType);
  };
  const auto sizeOf = [&](BuiltinVariable shape) {
    return combine(Operator::Multiply,
                   combine(Operator::Multiply, terms_.builtin(shape, 0), terms_.builtin(shape, 1)),
                   terms_.builtin(shape, 2));
  };
  const TermId rank = terms_.make({.kind = TermKind::Rank, .type = unsignedType});
  const ScalarType type = cursor_.site().get().type;
  const TermId output = arguments.empty() ? undefined : arguments.back();
  switch (effect) {
  case Effect::ThreadRank: return terms_.convert(rank, type);
  case Effect::BlockSize: return terms_.convert(sizeOf(BuiltinVariable::BlockDim), type);
  case Effect::GridRank:
    return terms_.convert(combine(Operator::Add,
                                  combine(Operator::Multiply, terms_.builtin(BuiltinVariable::BlockIdx, 0),
                                          sizeOf(BuiltinVariable::BlockDim)),
                                  rank),
                          type);
  case Effect::BlockGroup:
    memory_.store(terms_.member(output, blockMark), terms_.constant(1), cursor_.reach);
    return undefined;
  case Effect::Lane:
    memory_.store(output, combine(Operator::And, rank, terms_.constant(31, unsignedType)), cursor_.reach);
    return undefined;
  case Effect::ThreadIndex:
  case Effect::BlockIndex:
    for (const auto [axis, name] : llvm::enumerate(llvm::ArrayRef(components).drop_back()))
      memory_.store(terms_.member(output, name),
                    terms_.builtin(effect == Effect::ThreadIndex ? BuiltinVariable::ThreadIdx
                                                                 : BuiltinVariable::BlockIdx,
                                   axis),
                    cursor_.reach);
    return undefined;
  default: return terms_.fresh(TermKind::External, type);
  }
}

/// What has no model is mathematics: a function of its arguments.
TermId Tracer::pureCall(Symbol name, Arguments arguments) {
  const Op& op = cursor_.site().get();
  llvm::SmallVector<TermId> inputs;
  llvm::SmallVector<TermId> outputs;
  for (const auto [value, argument] : llvm::zip(arguments, frame().function.argumentsOf(op))) {
    const bool isShared = terms_[value].has(PointsToShared);
    const bool isOutput = argument.isWritable && !argument.isObject;
    if (isShared && isOutput) return unknownCall(arguments, /*maySynchronize=*/true);
    if (!isPrivate(value)) {
      const bool isObject = terms_[value].type == pointerType && (argument.className != 0 || isShared);
      inputs.push_back(isObject ? load(value, {}, 0) : value);
      if (isObject && isOutput) trace_.accesses.back().kind = EventKind::Write;
      continue;
    }
    if (isOutput) outputs.push_back(value);
    // The address for a result has no place in the source.
    if (!argument.span && isOutput) continue;
    const auto contents = memory_.contents(value, cursor_.reach);
    inputs.push_back(contents && !contents->empty() && !llvm::is_contained(*contents, undefined)
                         ? terms_.derived(0, *contents, {})
                         : terms_.unknown());
  }
  const TermId result = inputs.empty() ? terms_.unknown(op.type) : terms_.derived(name, inputs, op.type);
  for (const TermId output : outputs) memory_.fill(output, result, cursor_.reach);
  // A pointer or a reference that comes back may be any of those that went in.
  return op.type == pointerType ? terms_.unknown(pointerType) : result;
}

TermId Tracer::unknownCall(Arguments arguments, bool maySynchronize) {
  const Op& op = cursor_.site().get();
  for (const auto [value, argument] :
       llvm::zip(arguments, frame().function.argumentsOf(op).take_back(arguments.size()))) {
    maySynchronize |= terms_[value].has(PointsToShared);
    // A pointer to an element reaches the whole array.
    if (argument.isWritable && isPrivate(value)) memory_.forget(value, cursor_.reach, Memory::Extent::Array);
  }
  if (maySynchronize) emit(EventKind::Opaque);
  return terms_.unknown(op.type);
}

} // namespace cuda_tidy::device
