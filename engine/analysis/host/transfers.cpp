#include "engine/analysis/host/transfers.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::host {
namespace {

using Special = Model::Special;

} // namespace

void Transfers::copy(const ModelCall& call) {
  const Model& model = call.model;
  Operands operands{.destination = call[model.destination],
                    .source = call[model.source],
                    .kind = call[model.kind],
                    .bytes = call[model.bytes]};
  if (model.special == Special::ToSymbol || model.special == Special::FromSymbol) {
    TermId& symbol = model.special == Special::ToSymbol ? operands.destination : operands.source;
    // The symbol is taken by reference, so `&symbol` names a temporary that holds its address.
    if (run_.describe(symbol).space == Space::Pageable)
      if (const Pointee held = run_.describe(run_.load(symbol)); held.space == Space::DeviceVariable)
        return run_.events.accesses.push_back(
            {.path = run_.cursor.callPath(), .actor = Access::Api, .memory = held});
    if (call[model.offset] != undefined) symbol = run_.terms.offset(symbol, call[model.offset]);
  }
  record({.model = &model,
          .destination = {.claim = model.to, .argument = model.destination},
          .source = {.claim = model.from, .argument = model.source}},
         operands);
  if (model.effect == Effect::Copy && !model.has(Attribute::Async)) work_.wait();
  moveContents(call, operands);
  if (model.effect == Effect::Copy && model.has(Attribute::Async)) startCopy(operands, call[model.stream]);
}

void Transfers::copyOnHost(const ModelCall& call) {
  const Model& model = call.model;
  if (run_.terms.constantOf(call[model.bytes]) == 0) return;
  // An iterator is passed by address, and Thrust's copy across by themselves.
  const auto isPointer = [&](int position) {
    return call[position] != undefined && !call.passing[position].isObject;
  };
  if (isPointer(model.source)) accesses_.byHost(call[model.source], /*writes=*/false, model.source);
  if (isPointer(model.destination))
    accesses_.byHost(call[model.destination], /*writes=*/true, model.destination);
  else
    accesses_.expose(call[model.destination]);
  moveContents(call, {.destination = call[model.destination], .source = call[model.source]});
}

void Transfers::copyByStructure(const ModelCall& call) {
  const Model& model = call.model;
  const TermId parameters = call[model.parameters];
  const auto pointerOf = [&](const std::string& end, Claim& claim) {
    if (model.effect == Effect::CopyByParameters) {
      const TermId array = run_.loadMember(parameters, end + "Array");
      return run_.describe(array).family == Family::Array
                 ? array
                 : run_.loadMember(run_.terms.member(parameters, symbolOf(end + "Ptr")), "ptr");
    }
    // CU_MEMORYTYPE_HOST and CU_MEMORYTYPE_DEVICE.
    const std::optional<int64_t> type =
        run_.terms.constantOf(run_.loadMember(parameters, end + "MemoryType", unsignedType));
    if (type != 1 && type != 2) return undefined;
    claim = type == 1 ? Claim::Host : Claim::Device;
    return run_.loadMember(parameters, end + (type == 1 ? "Host" : "Device"));
  };
  Transfer transfer{.model = &model, .destination = {.claim = model.to}, .source = {.claim = model.from}};
  Operands operands{.destination = pointerOf("dst", transfer.destination.claim),
                    .source = pointerOf("src", transfer.source.claim)};
  if (model.effect == Effect::CopyByParameters && model.to == Claim::Any)
    operands.kind = run_.loadMember(parameters, "kind", unsignedType);
  record(transfer, operands);
  if (!model.has(Attribute::Async)) work_.wait();
  accesses_.forget(operands.destination, Memory::Extent::Array);
}

/// A kind and a pointer that depend on the same flag are judged together.
void Transfers::record(const Transfer& transfer, const Operands& operands) {
  const auto countOf = [&](Predicate paths) {
    return run_.objects.targets(operands.destination, paths).size() +
           run_.objects.targets(operands.source, paths).size();
  };
  const auto kinds = run_.terms.alternatives(operands.kind, run_.reach());
  if (kinds.size() == 1 ||
      llvm::all_of(kinds, [&](Alternative kind) { return countOf(kind.when) == countOf(run_.reach()); }))
    return recordOnPaths(transfer, operands);
  for (const Alternative kind : kinds) {
    const llvm::SaveAndRestore paths(run_.cursor.reach, kind.when);
    recordOnPaths(transfer, operands);
  }
}

TermId Transfers::describeEnd(End& end, TermId pointer) {
  end.memory = run_.describe(pointer);
  const TermId address = run_.objects.onlyTarget(pointer, run_.reach());
  const TermId root = run_.terms.rootOf(address);
  if (const Object* object = run_.objects.find(root)) {
    end.isFresh = !object->wasWritten;
    if (llvm::any_of(object->answers,
                     [&](TermId answer) { return run_.terms.mentions(run_.reach(), answer); }))
      end.memory = {};
  }
  const std::optional<Placement> place = run_.objects.placementOf(address, run_.reach(), run_.memory.now());
  const std::optional<int64_t> offset = place ? run_.terms.constantOf(place->offset) : std::nullopt;
  if (offset && *offset >= 0 && *offset < INT32_MAX && (end.room = linearOf(run_.terms, place->bytes)))
    end.room->constant -= *offset;
  return root;
}

void Transfers::recordOnPaths(Transfer transfer, const Operands& operands) {
  if (const std::optional<int64_t> kind =
          run_.terms.constantOf(run_.terms.given(operands.kind, run_.reach())))
    std::tie(transfer.source.claim, transfer.destination.claim) = claimsOfKind(*kind);
  const TermId bytes = run_.terms.given(operands.bytes, run_.reach());
  transfer.path = run_.cursor.callPath();
  transfer.bytes = linearOf(run_.terms, bytes);
  transfer.bytesHaveSizeOf = run_.terms[bytes].has(IsByteCount);
  const TermId destination = describeEnd(transfer.destination, operands.destination);
  const TermId source = describeEnd(transfer.source, operands.source);
  const Object& to = run_.objects[destination];
  const Object& from = run_.objects[source];
  // Two objects of one class, where only one kind is ever allocated in sight.
  if (to.isInferred && from.isInferred && to.origin == from.origin)
    transfer.destination.memory = transfer.source.memory = {};
  run_.events.transfers.push_back(std::move(transfer));
  if (destination != undefined && source != undefined && to.wasWrittenByKernel != from.wasWrittenByKernel)
    to.wasWrittenByKernel ? accesses_.expectResults(source, destination)
                          : accesses_.expectResults(destination, source);
}

void Transfers::moveContents(const ModelCall& call, const Operands& operands) {
  const TermId source = run_.objects.onlyTarget(operands.source, run_.reach());
  accesses_.forget(operands.destination, Memory::Extent::Array);
  if (call.model.bytes == Model::absent || run_.memory.pointerCells(run_.terms.rootOf(source)).empty())
    return;
  // A struct that is copied to the device takes its pointers along.
  if (call.model.effect == Effect::Copy && run_.describe(operands.destination).space == Space::Device) {
    const std::optional<Placement> place = run_.objects.placementOf(source, run_.reach(), run_.memory.now());
    const std::optional<Linear> length = linearOf(run_.terms, operands.bytes);
    const bool isWhole = place && length && run_.terms.constantOf(place->offset) == 0 &&
                         length == linearOf(run_.terms, place->bytes);
    accesses_.copy(operands.destination, source, isWhole ? Memory::Extent::Array : Memory::Extent::Object);
  }
  ownership_.handOverContents(source);
}

void Transfers::startCopy(const Operands& operands, TermId stream) {
  const Space to = run_.describe(operands.destination).space;
  const Space from = run_.describe(operands.source).space;
  const auto mayBeOnGpu = [](Space space) {
    return space == Space::Device || space == Space::DeviceVariable || space == Space::Unknown;
  };
  if (!mayBeOnGpu(to) && !mayBeOnGpu(from)) return;
  if (to == Space::Pinned || to == Space::Pageable)
    work_.start({.stream = stream, .address = operands.destination, .bytes = operands.bytes, .writes = true});
  // Pageable memory is copied to a staging buffer before the call returns.
  if (from == Space::Pinned)
    work_.start({.stream = stream, .address = operands.source, .bytes = operands.bytes});
}

} // namespace cuda_tidy::host
