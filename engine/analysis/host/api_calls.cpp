// What the functions of the API table do to memory.

#include "engine/analysis/host/interpreter.h"

namespace cuda_tidy::memory {
namespace {

using Special = ApiFunction::Special;

ValueId at(llvm::ArrayRef<ValueId> arguments, int position) {
  return position >= 0 && position < std::ssize(arguments) ? arguments[position] : undefined;
}

} // namespace

ValueId Interpreter::apiCall(const Op& op, const ApiFunction& api, Arguments arguments) {
  const ValueId destination = at(arguments, api.destination);
  const auto changeSpace = [&](Space space) {
    values_.forEachObject(destination, [&](ObjectId object) {
      state_.set(Track::NewSpace, object, values_.constant(static_cast<int64_t>(space) + 1));
    });
  };
  if (!llvm::is_contained({Effect::Free, Effect::Inspect, Effect::HostAccess, Effect::Allocate}, api.effect))
    apiAccess(arguments);
  switch (api.effect) {
  case Effect::Allocate: return allocate(api, arguments);
  case Effect::Free:
    deallocate(destination, api.family,
               !api.isAsync && api.family != Family::Malloc && api.family != Family::Event);
    break;
  case Effect::Register: changeSpace(Space::Pinned); break;
  case Effect::Unregister:
    synchronize();
    changeSpace(Space::Unknown);
    break;
  case Effect::Inspect:
    changeSpace(Space::Unknown);
    for (const ValueId answer : arguments.drop_back()) handOver(answer, /*mayWrite=*/true);
    break;
  case Effect::Copy:
  case Effect::Fill: transfer(api, arguments); break;
  case Effect::HostAccess:
    transfer(api, arguments);
    noteCallbacks(arguments);
    break;
  case Effect::CopyByParameters:
  case Effect::CopyByDescriptor: transferByStruct(api, arguments); break;
  case Effect::Launch:
  case Effect::LaunchByConfig: launchByApi(op, api, arguments); break;
  case Effect::SetKernelAttribute:
    events_.kernelAttributes.emplace_back(here(), targetOf(at(arguments, 0)).callee);
    break;
  case Effect::Reset:
    state_.clear(Track::Life, [&](ObjectId object, ValueId) { return !markOn(Track::Life, object); });
    [[fallthrough]];
  case Effect::Synchronize:
  case Effect::OrderStreams:
    // The source of a wait is an event.
    if (api.source != ApiFunction::absent)
      awaitEvent();
    else
      synchronize(api.effect == Effect::Synchronize ? at(arguments, api.stream) : undefined);
    break;
  case Effect::BeginCapture:
  case Effect::EndCapture:
    state_.set(Track::Flags, IsCapturing, values_.constant(api.effect == Effect::BeginCapture ? 1 : 0));
    forget(at(arguments, 1), false);
    if (api.effect == Effect::EndCapture) graphs_[read(at(arguments, 1))] = captured_;
    captured_.clear();
    break;
  case Effect::Exit: isAlive_ = false; break;
  default:
    // Only recording an event has a destination and no other effect.
    if (api.destination != ApiFunction::absent)
      state_.set(Track::Flags, FirstUnrecordedMark, values_.constant(std::ssize(marks_) + 1));
    for (const auto [argument, how] : llvm::zip(arguments, function().argumentsOf(op)))
      if (how.isWritable) forget(argument, false);
  }
  return values_.opaque();
}

ValueId Interpreter::allocate(const ApiFunction& api, Arguments arguments) {
  ValueId bytes = state_.resolve(at(arguments, api.bytes));
  if (api.count != ApiFunction::absent)
    bytes = values_.binary(Operator::Multiply, bytes, at(arguments, api.count), sizeType);
  const bool isBlank =
      api.family != Family::Unknown && api.count == ApiFunction::absent && api.name != "realloc";
  const ObjectId object = values_.addObject({.space = api.space,
                                             .family = api.family,
                                             .origin = here(),
                                             .bytes = bytes,
                                             .initial = isBlank ? undefined : values_.opaque(),
                                             .wasWritten = !isBlank});
  const ValueId pointer = values_.pointerTo(object);
  ValueId result = api.destination == ApiFunction::returned ? pointer : values_.opaque();
  // Other results, such as a pitch.
  for (const auto [argument, how] :
       llvm::zip(llvm::reverse(arguments), llvm::reverse(function().argumentsOf(here().get()))))
    if (how.isWritable && values_[argument].kind == Value::Pointer &&
        values_.object(values_[argument].a).space == Space::Pageable &&
        (argument != at(arguments, api.destination) || api.special == Special::PitchedPointer))
      forget(argument, false);
  if (api.family != Family::Malloc && api.family != Family::Unknown) {
    const ValueId owned = values_.constant(1);
    const ValueId failed = values_.binary(Operator::NotEqual, result, values_.constant(0), {});
    state_.set(Track::Life, object,
               result == pointer ? owned : values_.choice(failed, values_.constant(0), owned));
    allocations_[object] = {.trace = trace(), .life = state_.get(Track::Life, object)};
  }
  if (api.destination == ApiFunction::returned) {
    if (here().get().type.kind == ScalarType::Other && !arguments.empty()) write(arguments.back(), pointer);
    return pointer;
  }
  ValueId slot = at(arguments, api.destination);
  if (api.special == Special::PitchedPointer) slot = values_.member(slot, symbolOf("ptr"));
  hostAccess(slot, sizeof(void*), /*writes=*/true, api.destination);
  write(slot, pointer);
  findLeaks();
  return result;
}

void Interpreter::deallocate(ValueId pointer, Family family, bool waits) {
  if (kernel_) return;
  if (waits) synchronize();
  const auto pointers = pointersIn(pointer);
  events_.deallocations.push_back({.trace = trace(), .family = family, .memory = describePointer(pointer)});
  if (events_.deallocations.back().memory.family == Family::Unknown &&
      !events_.deallocations.back().memory.freed)
    events_.deallocations.pop_back();
  for (const Value& each : pointers) {
    if (pointers.size() == 1) reportRace(each, Race::Frees);
    // What it held may now be freed through a copy that is not in sight.
    if (family == Family::Device) handOver(values_.intern(each), /*mayWrite=*/false);
    // Memory that is known only by its free or delete is plain host memory, which is other tools' business.
    const bool isPlain =
        (family == Family::Malloc || family == Family::New) && values_.object(each.a).space == Space::Unknown;
    const bool isCertain = !isPlain && pointers.size() == 1 && values_.object(each.a).members.empty() &&
                           values_.constantOf(each.c) == 0;
    values_.forEachObject(values_.intern(each), [&](ObjectId object) {
      values_.object(object).wasFreed = true;
      state_.set(Track::Life, object, isCertain ? addMark({.trace = trace()}) : values_.constant(0));
      state_.set(Track::Pending, object, values_.constant(0));
    });
    // A loop that frees the elements of an array is taken to reach them all.
    for (const ObjectId member : values_.object(each.a).members) allocations_.erase(member);
    if (isCertain) state_.drop(each.a);
  }
}

void Interpreter::transfer(const ApiFunction& api, Arguments arguments) {
  ValueId destination = at(arguments, api.destination);
  ValueId source = at(arguments, api.source);
  const ValueId bytes = at(arguments, api.bytes);
  if (api.special == Special::ToSymbol || api.special == Special::FromSymbol) {
    // The symbol is taken by reference, so `&symbol` names a temporary that holds its address.
    const ValueId symbol = api.special == Special::ToSymbol ? destination : source;
    if (describePointer(symbol).space == Space::Pageable)
      if (const Memory held = describePointer(read(symbol)); held.space == Space::DeviceVariable)
        return events_.accesses.push_back({.trace = trace(), .actor = Access::Api, .memory = held});
  }
  if (const ValueId offset = at(arguments, api.offset); offset != undefined) {
    ValueId& symbol = api.special == Special::ToSymbol ? destination : source;
    symbol = values_.element(symbol, offset, 1);
  }
  if (api.effect == Effect::HostAccess && values_.constantOf(bytes) != 0) {
    // An iterator is passed by address, and Thrust's copy across by themselves.
    const auto isPointer = [&](int position) {
      return position >= 0 && position < std::ssize(arguments) &&
             !function().argumentsOf(here().get())[position].isObject;
    };
    if (isPointer(api.source)) hostAccess(source, 1, /*writes=*/false, api.source);
    if (isPointer(api.destination))
      hostAccess(destination, 1, /*writes=*/true, api.destination);
    else if (destination != undefined)
      handOver(destination, /*mayWrite=*/true);
  } else if (api.effect != Effect::HostAccess) {
    recordTransfer({.api = &api,
                    .destination = {.claim = api.to, .argument = api.destination},
                    .source = {.claim = api.from, .argument = api.source}},
                   destination, source, at(arguments, api.kind), bytes);
  }
  performCopy(api, arguments, destination, source, bytes);
}

void Interpreter::transferByStruct(const ApiFunction& api, Arguments arguments) {
  const auto field = [&](ValueId address, const std::string& name) {
    return values_.member(address, symbolOf(name));
  };
  const ValueId parameters = state_.resolve(at(arguments, 0));
  Transfer transfer{.api = &api, .destination = {.claim = api.to}, .source = {.claim = api.from}};
  const auto pointerOf = [&](const std::string& end, Claim& claim) {
    if (api.effect == Effect::CopyByParameters) {
      const ValueId array = read(field(parameters, end + "Array"));
      return describePointer(array).family == Family::Array
                 ? array
                 : read(field(field(parameters, end + "Ptr"), "ptr"));
    }
    // CU_MEMORYTYPE_HOST and CU_MEMORYTYPE_DEVICE.
    const std::optional<int64_t> type =
        values_.constantOf(state_.resolve(read(field(parameters, end + "MemoryType"))));
    if (type != 1 && type != 2) return undefined;
    claim = type == 1 ? Claim::Host : Claim::Device;
    return read(field(parameters, end + (type == 1 ? "Host" : "Device")));
  };
  const ValueId destination = pointerOf("dst", transfer.destination.claim);
  const ValueId source = pointerOf("src", transfer.source.claim);
  const bool hasKind = api.effect == Effect::CopyByParameters && api.to == Claim::Any;
  recordTransfer(std::move(transfer), destination, source,
                 hasKind ? read(field(parameters, "kind")) : undefined, undefined);
  if (!api.isAsync) synchronize();
  forget(destination, /*withNeighbours=*/true);
}

void Interpreter::recordTransfer(Transfer transfer, ValueId destination, ValueId source, ValueId kind,
                                 ValueId bytes) {
  kind = state_.resolve(kind);
  // A kind and a pointer that depend on the same flag are judged together.
  if (const Value& split = values_[kind]; split.kind == Value::Choice) {
    const auto isOnSame = [&](ValueId end) {
      return values_[state_.resolve(end)].kind == Value::Choice && values_[state_.resolve(end)].a == split.a;
    };
    if (isOnSame(destination) || isOnSame(source)) {
      const State before = state_;
      for (const bool holds : {true, false}) {
        state_.assume(split.a, holds);
        recordTransfer(transfer, destination, source, holds ? split.b : split.c, bytes);
        state_ = before;
      }
      return;
    }
  }
  if (const std::optional<int64_t> known = values_.constantOf(kind))
    std::tie(transfer.source.claim, transfer.destination.claim) = claimsOfKind(*known);
  transfer.trace = trace();
  transfer.bytes = values_.linear(state_.resolve(bytes));
  transfer.bytesHaveSizeOf = values_.isByteCount(state_.resolve(bytes));

  std::array<ObjectId, 2> objects{none, none};
  for (auto [end, pointer, id] : {std::tie(transfer.destination, destination, objects[0]),
                                  std::tie(transfer.source, source, objects[1])}) {
    end.memory = describePointer(pointer);
    const auto pointers = pointersIn(pointer);
    if (pointers.size() != 1) continue;
    const Object& object = values_.object(id = pointers[0].a);
    end.isFresh = !object.wasWritten;
    const ValueId extent = pointers[0].number != undefined ? pointers[0].number : object.bytes;
    const std::optional<int64_t> offset = values_.constantOf(pointers[0].c);
    if (offset && *offset >= 0 && *offset < INT32_MAX && (end.room = values_.linear(state_.resolve(extent))))
      end.room->constant -= *offset;
  }
  if (objects[0] != none && objects[1] != none) {
    const Object& to = values_.object(objects[0]);
    const Object& from = values_.object(objects[1]);
    // Two objects of one class, where only one kind is ever allocated in sight.
    if (to.isInferred && from.isInferred && to.origin == from.origin)
      transfer.destination.memory = transfer.source.memory = {};
    if (to.wasLastWrittenByKernel != from.wasLastWrittenByKernel) {
      const size_t device = to.wasLastWrittenByKernel ? 0 : 1;
      awaitedResults_[objects[1 - device]] = {events_.transfers.size(), objects[device]};
    }
  }
  events_.transfers.push_back(std::move(transfer));
}

void Interpreter::performCopy(const ApiFunction& api, Arguments arguments, ValueId destination,
                              ValueId source, ValueId bytes) {
  if (api.effect == Effect::Copy && !api.isAsync) synchronize();
  const auto from = pointersIn(source);
  // A struct that is copied to the device takes its pointers along.
  const bool holdsPointers =
      from.size() == 1 && api.bytes != ApiFunction::absent && state_.reachable(from[0].a).size() > 1;
  forget(destination, /*withNeighbours=*/true);
  if (holdsPointers) {
    if (api.effect == Effect::Copy && describePointer(destination).space == Space::Device) {
      const auto to = pointersIn(destination);
      const auto isFirstElement = [&](const Value& each) {
        return each.b == values_.child(rootPath, elementsMember) && values_.object(each.a).members.empty();
      };
      const std::optional<Linear> length = values_.linear(bytes);
      if (to.size() == 1 && isFirstElement(to[0]) && isFirstElement(from[0]) && length &&
          length == values_.linear(values_.object(from[0].a).bytes))
        copyObject(values_.addressOf(to[0].a), values_.addressOf(from[0].a));
      else
        copyObject(destination, source);
    }
    handOverContents(from[0].a);
  }
  if (!api.isAsync || api.effect != Effect::Copy) return;
  const ValueId stream = state_.resolve(at(arguments, api.stream));
  const Space to = describePointer(destination).space;
  const Space origin = describePointer(source).space;
  const bool involvesGpu = to == Space::Device || origin == Space::Device ||
                           origin == Space::DeviceVariable || to == Space::DeviceVariable ||
                           to == Space::Unknown || origin == Space::Unknown;
  if (!involvesGpu) return;
  if (to == Space::Pinned || to == Space::Pageable)
    startWork({.stream = stream, .pointer = destination, .bytes = bytes, .writes = true});
  // Pageable memory is copied to a staging buffer before the call returns.
  if (origin == Space::Pinned) startWork({.stream = stream, .pointer = source, .bytes = bytes});
}

} // namespace cuda_tidy::memory
