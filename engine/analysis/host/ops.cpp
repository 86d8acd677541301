// Variables, loads and stores.

#include "engine/analysis/host/interpreter.h"
#include "engine/analysis/host/origins.h"
#include "engine/ir/arithmetic.h"

namespace cuda_tidy::memory {
namespace {

Place placeOf(const Value& pointer) { return {pointer.a, pointer.b}; }

Family familyOf(Space space) {
  if (space == Space::Pageable) return Family::Malloc;
  return space == Space::Pinned ? Family::Pinned : Family::Device;
}

} // namespace

ValueId Interpreter::execute(const Op& op) {
  llvm::SmallVector<ValueId, 8> in;
  for (const OpId operand : function().operandsOf(op)) in.push_back(frame_->results[operand]);
  switch (op.kind) {
  case OpKind::Constant: return values_.constant(op.number, op.isByteCount);
  case OpKind::Text:
  case OpKind::New: {
    const bool isText = op.kind == OpKind::Text;
    const ObjectId object = values_.addObject({.space = Space::Pageable,
                                               .family = isText ? Family::Variable : Family::New,
                                               .origin = here(),
                                               .bytes = isText ? values_.constant(op.number) : in[0],
                                               .initial = isText ? values_.opaque() : undefined,
                                               .wasWritten = isText});
    return isText ? values_.addressOf(object) : values_.pointerTo(object);
  }
  case OpKind::Local: return variable(op.number);
  case OpKind::Global: return global(op.number);
  case OpKind::Function:
    return values_.intern(
        {.kind = Value::Function, .a = frame_->routine.id, .b = static_cast<uint32_t>(op.number)});
  case OpKind::Builtin: return kernel_ ? kernel_->builtins.at(op.number) : values_.opaque();
  case OpKind::Member:
    return values_.member(state_.resolve(in[0]), frame_->routine.facts().members[op.number].name);
  case OpKind::Element: return values_.element(state_.resolve(in[0]), state_.resolve(in[1]), op.number);
  case OpKind::Storage: return storage(op, in[0], in[1]);
  case OpKind::Load: return load(op, in[0]);
  case OpKind::Store: store(op, in[0], in[1]); break;
  case OpKind::CopyObject:
    hostAccess(in[1], 1, /*writes=*/false);
    hostAccess(in[0], 1, /*writes=*/true);
    copyObject(in[0], in[1]);
    break;
  case OpKind::Zero:
    markWritten(in[0]);
    forget(in[0], false);
    if (const auto pointers = pointersIn(in[0]); pointers.size() == 1)
      state_.fill(placeOf(pointers[0]), values_.constant(0));
    break;
  case OpKind::Forget: forget(in[0], false); break;
  case OpKind::Release:
    // A second operand is the deleter of the smart pointer that takes it over.
    if (in.size() == 2) tryDeleter(in[1], in[0]);
    handOver(in[0], /*mayWrite=*/op.number == 0);
    break;
  case OpKind::EndLifetime: endLifetime(values_[in[0]].a); break;
  case OpKind::Delete:
    // With a Family for its number, a smart pointer will free it as such, but not yet.
    if (op.number == 0)
      deallocate(in[0], Family::New, /*waits=*/false);
    else if (const Memory memory = describePointer(in[0]); !kernel_ && !memory.freed)
      events_.deallocations.push_back(
          {.trace = trace(), .family = static_cast<Family>(op.number), .memory = memory});
    break;
  case OpKind::Binary:
    if (kernel_ && op.operation == Operator::Less) noteGuard(op, in[0], in[1]);
    return values_.binary(op.operation, in[0], in[1], function().operand(op, 0).type);
  case OpKind::Not: return values_.negation(in[0]);
  case OpKind::Convert:
    if (const auto known = values_.constantOf(in[0]))
      return values_.constant(wrap(*known, op.type), values_.isByteCount(in[0]));
    return in[0];
  case OpKind::Call: return call(op, in);
  case OpKind::Launch: {
    const Arguments given = Arguments(in).drop_front();
    if (!kernel_)
      launch(in[0], given[GridArgument], given[BlockArgument], given[SharedArgument], given[StreamArgument],
             given.drop_front(FirstKernelArgument),
             function().argumentsOf(op).drop_front(FirstKernelArgument));
    break;
  }
  case OpKind::Opaque:
    // Code that was left out may have changed any variable, freed anything, or registered any memory.
    if (kernel_ && kernel_->isLastThread) isAlive_ = false;
    for (const ObjectId object : reachableFrom(frame_->variables))
      if (const Object& reached = values_.object(object);
          reached.space == Space::Pageable && (reached.isArray || reached.family != Family::Variable))
        state_.set(Track::NewSpace, object, values_.constant(static_cast<int64_t>(Space::Unknown) + 1));
    for (uint32_t index = 0; index < function().variables.size(); ++index)
      if (frame_->variables[index] != undefined || function().variables[index].name)
        handOver(variable(index), true);
    steps_ += function().variables.size();
    forgetGlobals();
    synchronize();
    [[fallthrough]];
  default: return values_.opaque();
  }
  return undefined;
}

ValueId Interpreter::variable(uint32_t index) {
  ValueId& address = frame_->variables[index];
  if (address != undefined) return address;
  const Variable declared = index < function().variables.size() ? function().variables[index] : Variable();
  return address = values_.addressOf(
             values_.addObject({.space = Space::Pageable,
                                .family = Family::Variable,
                                .origin = here(),
                                .name = declared.name,
                                .bytes = declared.bytes != 0 ? values_.constant(declared.bytes) : undefined,
                                .isArray = declared.isArray,
                                .wasWritten = false}));
}

ValueId Interpreter::global(uint32_t index) {
  const Global& own = frame_->routine.facts().globals[index];
  // A kernel sees the device's copy of a variable.
  if (kernel_)
    return values_.addressOf(
        values_.addObject({.space = own.space == Space::DynamicShared ? own.space : Space::Unknown,
                           .initial = values_.opaque()}));
  const Global* definition = program_.definitionOf(frame_->routine, index).second;
  ValueId& address = globals_[definition];
  if (address == undefined)
    address = values_.addressOf(
        values_.addObject({.space = own.space,
                           .family = Family::Variable,
                           .origin = here(),
                           .name = own.name,
                           .bytes = definition->bytes != 0 ? values_.constant(definition->bytes) : undefined,
                           .initial = values_.opaque(),
                           .isGlobal = true,
                           .isArray = own.isArray}));
  return address;
}

ValueId Interpreter::storage(const Op& op, ValueId container, ValueId itemSize) {
  const ValueId slot = values_.member(state_.resolve(container), storageMember);
  ValueId held = read(slot);
  if (values_[held].kind != Value::Opaque && values_[held].kind != Value::Part)
    write(slot, held = values_.opaque());
  const auto [id, isNew] = values_.pointee(held);
  if (Object& object = values_.object(id); isNew) {
    object.space = static_cast<Space>(op.number);
    object.family = object.space == Space::Pageable ? Family::Variable : Family::Unknown;
    object.origin = here();
  }
  Value pointer = values_[values_.pointerTo(id)];
  if (values_.constantOf(itemSize) != 0)
    pointer.number = values_.binary(
        Operator::Multiply, read(values_.member(state_.resolve(container), sizeMember)), itemSize, sizeType);
  return values_.intern(pointer);
}

llvm::SmallVector<Value, 2> Interpreter::pointersIn(ValueId value) {
  if (values_[value].kind == Value::Pointer) return {values_[value]};
  llvm::SmallVector<Value, 2> pointers;
  for (const ValueId each : state_.alternatives(value)) {
    if (each == undefined || values_.constantOf(each) == 0) continue;
    const std::optional<Value> pointer = values_.asPointer(each);
    pointers.push_back(pointer ? *pointer : *values_.asPointer(values_.opaque()));
  }
  return pointers;
}

llvm::SmallVector<ObjectId> Interpreter::reachableFrom(Arguments values) {
  llvm::SmallVector<ObjectId> roots;
  for (const ValueId value : values)
    values_.forEachObject(value, [&](ObjectId object) { roots.push_back(object); });
  llvm::SmallVector<ObjectId> found = state_.reachable(roots);
  steps_ += found.size();
  return found;
}

ValueId Interpreter::read(ValueId address) {
  address = state_.resolve(address);
  if (const Value& split = values_[address]; split.kind == Value::Choice) {
    const ValueId whenTrue = read(split.b);
    return values_.choice(split.a, whenTrue, read(split.c));
  }
  if (const std::optional<Value> pointer = values_.asPointer(address)) return state_.read(placeOf(*pointer));
  return address == undefined ? undefined : values_.opaque();
}

void Interpreter::write(ValueId address, ValueId value) {
  const auto pointers = pointersIn(address);
  for (const Value& pointer : pointers) {
    for (const ObjectId member : values_.object(pointer.a).members) handOverContents(member);
    state_.write(placeOf(pointer),
                 pointers.size() == 1 ? value : values_.merge(state_.read(placeOf(pointer)), value));
    // Whoever else can see that memory may free what it points to.
    const Object& holder = values_.object(pointer.a);
    if (!holder.exists || holder.isGlobal || pointers.size() > 1 || values_.isWild(pointer.b))
      handOver(value, /*mayWrite=*/false);
  }
}

ValueId Interpreter::load(const Op& op, ValueId address) {
  if (function().operand(op, 0).kind != OpKind::Local || op.span)
    hostAccess(address, op.number, /*writes=*/false);
  if (op.type.kind == ScalarType::Other && op.number != 8) return values_.opaque();
  const ValueId value = state_.resolve(read(address));
  const bool isUnknown = values_[value].kind == Value::Opaque || values_[value].kind == Value::Part;
  const bool mayBePointer = op.type.kind == ScalarType::Pointer || op.type == sizeType;
  if (isUnknown && mayBePointer && !kernel_ && function().operand(op, 0).kind != OpKind::Local &&
      !values_.hasPointee(value)) {
    if (const Origins::Origin origin = analyses_.get<Origins>().of(here()); origin.site) {
      Object& object = values_.object(values_.pointee(value).first);
      object.space = origin.space;
      object.family = origin.site.get().kind == OpKind::Storage ? Family::Unknown : familyOf(origin.space);
      object.origin = origin.site;
      object.isInferred = true;
    }
  }
  return value;
}

void Interpreter::store(const Op& op, ValueId address, ValueId value) {
  const Op& target = function().operand(op, 0);
  if (target.kind != OpKind::Local || function().variables[target.number].isAddressTaken)
    hostAccess(address, op.number, /*writes=*/true);
  if (op.type.kind != ScalarType::Other || op.number == 8) write(address, value);
}

void Interpreter::copyObject(ValueId destination, ValueId source) {
  const auto to = pointersIn(destination);
  const auto from = pointersIn(source);
  const bool isCertain = to.size() == 1 && from.size() == 1;
  if (isCertain)
    state_.copy(placeOf(to[0]), placeOf(from[0]));
  else
    forget(destination, false);
  if (!isCertain || !values_.object(to[0].a).exists || values_.object(to[0].a).isGlobal ||
      values_.isWild(to[0].b))
    handOver(source, /*mayWrite=*/false);
}

void Interpreter::forget(ValueId address, bool withNeighbours) {
  markWritten(address);
  for (const Value& pointer : pointersIn(address)) {
    const Path path = values_.path(pointer.b);
    const bool isElement = withNeighbours && path.member == elementsMember;
    handOverContents(pointer.a);
    state_.fill({pointer.a, isElement ? path.parent : pointer.b}, values_.opaque());
  }
}

} // namespace cuda_tidy::memory
