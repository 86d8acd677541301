#include "engine/analysis/host/external_calls.h"

#include "engine/models/models.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy::host {
namespace {

using Extent = Memory::Extent;

/// What cudaMallocPitch rounds a row up to on today's GPUs.
constexpr int64_t usualPitch = 512;

} // namespace

TermId ExternalCalls::resultOf(Arguments arguments, Traits traits) {
  const Op& op = run_.here().get();
  // Whether a CUDA call succeeds is not followed back to its arguments.
  if (run_.here().function().callOf(op).status != 0 && traits == 0)
    return run_.terms.fresh(TermKind::External, op.type);
  llvm::SmallVector<TermId, 8> numbers;
  for (const TermId argument : arguments)
    if (run_.terms[argument].type != pointerType && argument != undefined && !run_.terms.constantOf(argument))
      numbers.push_back(argument);
  return run_.terms.derived(run_.terms.size(), numbers, op.type, traits);
}

ModelCall ExternalCalls::modelCall(const Target& target, Arguments arguments) {
  const Model& model = *target.model;
  ModelCall call{.model = model,
                 .callee = *target.callee,
                 .arguments = {arguments.begin(), arguments.end()},
                 .passing = run_.here().function().argumentsOf(run_.here().get())};
  const bool takesSymbol =
      model.special == Model::Special::ToSymbol || model.special == Model::Special::FromSymbol;
  const size_t first = call.callee.isMethod ? 1 : 0;
  for (const auto [index, letter] : llvm::enumerate(llvm::StringRef(call.callee.typeLetters).substr(1))) {
    const auto position = static_cast<int>(first + index);
    const bool isPlace = position == model.destination ? model.effect == Effect::Allocate || takesSymbol
                                                       : position == model.source && takesSymbol;
    const char kind = llvm::toLower(letter);
    if (kind == letter || kind == ObjectLetter || isPlace || call[position] == undefined ||
        model.effect == Effect::HostAccess)
      continue;
    call.arguments[position] =
        run_.load(call[position], kind == PointerLetter || kind == SlotLetter ? pointerType : sizeType);
  }
  return call;
}

void ExternalCalls::forgetOutputs(const ModelCall& call, int except) {
  for (const auto [index, argument, how] :
       llvm::enumerate(llvm::ArrayRef(call.arguments).take_front(call.passing.size()),
                       call.passing.take_front(call.arguments.size())))
    if (how.isWritable && std::cmp_not_equal(index, except) &&
        run_.describe(argument).space == Space::Pageable && !(call.callee.isMethod && index == 0))
      accesses_.forget(argument, Extent::Object, run_.terms.fresh(TermKind::External));
}

void ExternalCalls::unplace(TermId pointer) {
  for (const TermId root : run_.terms.rootsOf(pointer)) run_.include(run_.objects[root].unplaced);
}

TermId ExternalCalls::modelled(const Target& target, Arguments arguments) {
  const ModelCall call = modelCall(target, arguments);
  const Model& model = call.model;
  const TermId pointer = call[model.destination];
  if (!llvm::is_contained({Effect::Free, Effect::Inspect, Effect::HostAccess, Effect::Allocate, Effect::Size},
                          model.effect))
    accesses_.byApi(call.arguments);
  switch (model.effect) {
  case Effect::Allocate: return allocate(call);
  case Effect::Free:
    if (!model.has(Attribute::Async) && model.family != Family::Malloc && model.family != Family::Event)
      work_.wait();
    accesses_.free(pointer, model.family);
    // A wrapper that takes the pointer by reference is likely to clear it.
    if (pointer != undefined && pointer != arguments[model.destination])
      accesses_.forget(arguments[model.destination]);
    break;
  case Effect::Elements: {
    const TermId elements = elementsOf(call[0], model.space, undefined);
    if (run_.here().get().type.kind == ScalarType::Other) accesses_.store(arguments.back(), elements);
    return elements;
  }
  case Effect::Size: return size(call);
  case Effect::Register:
    for (const TermId root : run_.terms.rootsOf(pointer)) {
      run_.include(run_.objects[root].registered);
      run_.exclude(run_.objects[root].unplaced);
    }
    break;
  case Effect::Unregister:
    work_.wait();
    unplace(pointer);
    break;
  case Effect::Inspect:
    unplace(pointer);
    accesses_.expose(arguments.take_front(model.destination));
    break;
  case Effect::Copy:
  case Effect::Fill: transfers_.copy(call); break;
  case Effect::HostAccess:
    transfers_.copyOnHost(call);
    exposeCallbacks(arguments);
    break;
  case Effect::CopyByParameters:
  case Effect::CopyByDescriptor: transfers_.copyByStructure(call); break;
  case Effect::Launch: launcher_.launch(call); break;
  case Effect::SetKernelAttribute: launcher_.setAttribute(call); break;
  case Effect::KernelHandle: accesses_.store(pointer, call[model.kernel]); break;
  case Effect::Occupancy:
    forgetOutputs(call);
    run_.result.values->suggestedGrids.push_back(
        run_.terms.fresh(TermKind::External, {ScalarType::Signed, 32}));
    accesses_.store(call[model.grid], run_.result.values->suggestedGrids.back());
    break;
  case Effect::Reset: ownership_.releaseAll(); [[fallthrough]];
  case Effect::OrderStreams: work_.wait(); break;
  case Effect::Synchronize:
    model.event != Model::absent ? work_.waitForEvent() : work_.wait(call[model.stream]);
    break;
  case Effect::RecordEvent: work_.recordEvent(/*isCertain=*/true); break;
  case Effect::BeginCapture: work_.beginCapture(); break;
  case Effect::EndCapture:
  case Effect::InstantiateGraph:
  case Effect::LaunchGraph: graphCall(call); break;
  case Effect::TakeLastError:
  case Effect::PeekLastError:
    return run_.terms.derived(run_.terms.size(), ownership_.lastError(), run_.here().get().type);
  case Effect::Exit: run_.cursor.reach = Predicate::Never; break;
  default: forgetOutputs(call);
  }
  return resultOf(call.arguments);
}

void ExternalCalls::graphCall(const ModelCall& call) {
  const Model& model = call.model;
  forgetOutputs(call);
  if (model.effect == Effect::EndCapture) {
    accesses_.forget(call[model.graph]);
    return work_.endCapture(run_.load(call[model.graph]));
  }
  accesses_.reviveGraphMemory();
  work_.recordEvent(/*isCertain=*/false);
  if (model.effect == Effect::LaunchGraph) return work_.launchGraph(call[model.graph], call[model.stream]);
  accesses_.forget(call[model.destination]);
  work_.instantiate(run_.load(call[model.destination]), call[model.graph]);
}

TermId ExternalCalls::allocate(const ModelCall& call) {
  const Model& model = call.model;
  const ScalarType type = run_.here().get().type;
  const bool isReturned = model.destination == Model::absent;
  const bool isBlank = !model.has(Attribute::Initialized);
  const TermId bytes = model.count == Model::absent ? call[model.bytes]
                                                    : run_.terms.binary(Operator::Multiply, call[model.bytes],
                                                                        call[model.count], sizeType);
  const TermId status = isReturned ? undefined : run_.terms.fresh(TermKind::External, type);
  // Other results, such as a pitch.
  forgetOutputs(call, model.special == Model::Special::PitchedPointer ? Model::absent : model.destination);
  const TermId pointer = run_.objects.add({.space = model.space,
                                           .family = model.family,
                                           .origin = run_.here(),
                                           .bytes = bytes,
                                           .wasWritten = !isBlank});
  if (call[model.pitch] != undefined) {
    Terms& terms = run_.terms;
    const TermId padded =
        terms.binary(Operator::Add, call[model.width], terms.constant(usualPitch - 1), sizeType);
    const TermId usual = terms.binary(Operator::And, padded, terms.constant(-usualPitch, sizeType), sizeType);
    accesses_.store(call[model.pitch],
                    terms.select(terms.isNonzero(terms.fresh(TermKind::External, boolType)), usual,
                                 terms.fresh(TermKind::External, sizeType)));
  }
  if (!isBlank) run_.memory.forget(pointer, run_.reach(), Extent::Array);
  if (model.family != Family::Malloc && model.family != Family::Unknown) ownership_.acquire(pointer, status);
  if (isReturned) {
    // A class that wraps the pointer.
    if (type.kind == ScalarType::Other && !call.arguments.empty())
      accesses_.store(call.arguments.back(), pointer);
    return pointer;
  }
  TermId slot = call[model.destination];
  if (model.special == Model::Special::PitchedPointer) slot = run_.terms.member(slot, symbolOf("ptr"));
  const TermId old = run_.load(slot);
  accesses_.byHost(slot, /*writes=*/true, model.destination);
  accesses_.store(slot, pointer);
  ownership_.findLeaksOnOverwrite(old);
  return status;
}

TermId ExternalCalls::size(const ModelCall& call) {
  Terms& terms = run_.terms;
  const ScalarType type = run_.here().get().type;
  TermId result = undefined;
  if (call.callee.isMethod) {
    const TermId shape = run_.load(terms.member(call[0], shapeMember), indexType);
    if ((terms[shape].traits & sourceTraits) != HasInput ||
        (call[1] != undefined && !terms.constantOf(call[1])))
      return terms.derived(symbolOf(call.model.name), {shape, call[1]}, type, HasUnknown);
    result = terms.make({.kind = TermKind::Input,
                         .type = type,
                         .a = shape,
                         .b = call[1],
                         .number = static_cast<int64_t>(wordFor(call.model.name))});
  } else {
    forgetOutputs(call, 0);
    result = terms.fresh(TermKind::Input, type);
  }
  run_.result.values->names.try_emplace(result, run_.here().location());
  return result;
}

TermId ExternalCalls::elementsOf(TermId container, Space space, TermId itemSize) {
  Terms& terms = run_.terms;
  const TermId slot = terms.member(container, storageMember);
  TermId root = run_.load(slot);
  if (!llvm::is_contained({TermKind::External, TermKind::Load, TermKind::Derived}, terms[root].kind))
    root = terms.fresh(TermKind::External, pointerType);
  // Whoever is given the container can now be seen to reach its elements.
  if (!llvm::is_contained(run_.memory.everHeldBy(root), terms.rootOf(slot)))
    run_.memory.store(slot, root, run_.reach());
  Object& object = run_.objects[root];
  if (!object.origin) {
    object.space = space;
    object.family = space == Space::Pageable ? Family::Variable : Family::Unknown;
    object.origin = run_.here();
  }
  if (itemSize != undefined && terms.constantOf(itemSize) != 0) {
    if (object.sizeCell == undefined) object.sizeCell = terms.fresh(TermKind::Object, pointerType);
    const TermId bytes = terms.binary(
        Operator::Multiply, run_.load(terms.member(container, sizeMember), sizeType), itemSize, sizeType);
    if (run_.load(object.sizeCell, sizeType) != bytes)
      run_.memory.store(object.sizeCell, bytes, run_.reach());
  }
  return root;
}

bool ExternalCalls::exposeCallbacks(Arguments arguments) {
  bool isFound = false;
  for (const TermId argument : arguments) {
    const Callee* function = run_.targetOf(argument).callee;
    const bool isClosure = run_.terms[argument].has(PointsToObject) &&
                           run_.targetOf(run_.load(run_.terms.member(argument, callMember))).callee;
    if (!isClosure && (!function || function->isLibrary || function->isKernel)) continue;
    // A callback may run now or at any later time.
    accesses_.expose(argument);
    accesses_.forgetGlobals();
    work_.wait();
    isFound = true;
  }
  return isFound;
}

TermId ExternalCalls::library(const Target& target, Arguments arguments) {
  const Callee& callee = *target.callee;
  const Op& op = run_.here().get();
  const llvm::ArrayRef<Argument> passing = run_.here().function().argumentsOf(op);
  const bool isCuda = run_.here().function().callOf(op).status != 0;
  if (const size_t first = callee.isMethod ? 1 : 0;
      has(target.model, Attribute::WalksRange) && arguments.size() > first + 1 &&
      passing[first].pointeeSize != 0 && passing[first + 1].pointeeSize != 0)
    accesses_.byHost(arguments[first], /*writes=*/false, static_cast<int>(first));
  if (has(target.model, Attribute::ChangesGraphs)) {
    accesses_.reviveGraphMemory();
    work_.forgetGraphs();
  }
  if (isCuda) {
    work_.recordEvent(/*isCertain=*/false);
    accesses_.byApi(arguments);
  }
  // Libraries wait for the GPU whenever they hand back a result.
  if ((isCuda && !isRuntimeName(callee.name)) || has(target.model, Attribute::MayWait)) work_.wait();
  const bool callsBack = exposeCallbacks(arguments);
  const TermId result = resultOf(arguments);
  for (const auto [argument, how] : llvm::zip(arguments, passing)) {
    if (run_.terms[argument].type != pointerType) continue;
    // The CUDA libraries free nothing that they are passed, but user data may come back in a callback.
    if (!isCuda || run_.describe(argument).space == Space::Pageable) {
      // A method changes its own object, and leaves what that only refers to alone.
      const bool sharesObject =
          how.className == symbolOf("shared_ptr") || how.className == symbolOf("reference_wrapper");
      if (sharesObject || (how.isWritable && !isCuda &&
                           (callsBack || (!callee.isMethod && !llvm::StringRef(callee.name).contains("::")))))
        accesses_.expose(llvm::to_vector(run_.memory.everPointedTo(run_.terms.rootOf(argument))));
      ownership_.handOver(argument);
    }
    if (how.isWritable)
      accesses_.forget(argument, Extent::Array, isCuda ? run_.terms.fresh(TermKind::External) : undefined);
    // An iterator or a structure may lead the library to a buffer that it fills.
    if (isCuda || (how.className != 0 && ownership_.hasAllocations()))
      for (const TermId root : ownership_.reachableFrom(argument)) accesses_.markWritten(root);
  }
  return result;
}

TermId ExternalCalls::unseenResult(Arguments arguments) {
  const Site site = run_.here();
  const ScalarType type = site.get().type;
  const Callee* callee = run_.analyses.program().target(site).callee;
  // A 64-bit number that is only read off an input, as by `rowsOf(tensor)`, is a size of that input.
  if (!callee || callee->isLibrary || (type != indexType && type != sizeType) || arguments.size() != 1 ||
      run_.terms[arguments[0]].type != pointerType ||
      run_.terms[arguments[0]].has(HasUnknown | PointsToObject) ||
      llvm::any_of(site.function().argumentsOf(site.get()), std::mem_fn(&Argument::isWritable)))
    return resultOf(arguments, HasUnknown);
  const TermId size =
      run_.terms.make({.kind = TermKind::Input,
                       .type = type,

                       .number = static_cast<int64_t>(symbolOf(callee->name) + arguments[0])});
  run_.result.values->names.try_emplace(size, site.location());
  return size;
}

TermId ExternalCalls::unseen(Arguments arguments, bool mayUseCuda, bool mayInspect) {
  const TermId result = unseenResult(arguments);
  const ScalarType type = run_.terms[result].type;
  for (const auto [argument, how] :
       llvm::zip(arguments, run_.here().function().argumentsOf(run_.here().get()))) {
    if (run_.terms[argument].type != pointerType) continue;
    for (const TermId root : run_.terms.rootsOf(argument)) {
      // What a constant object points to is not constant.
      accesses_.expose(llvm::to_vector(run_.memory.everPointedTo(root)));
      if (Object* object = run_.objects.find(root);
          object && mayUseCuda && type.kind != ScalarType::Status && type.bits != 0)
        object->answers.push_back(result);
    }
    ownership_.handOver(argument);
    if (mayInspect && !how.isObject) unplace(argument);
    if (how.isWritable) accesses_.forget(argument, Extent::Array);
  }
  accesses_.forgetGlobals();
  if (mayUseCuda) work_.wait();
  return result;
}

void ExternalCalls::lostCode() {
  const Frame& frame = *run_.cursor.frame;
  for (const TermId root : ownership_.reachableFrom(frame.variables))
    if (Object* object = run_.objects.find(root);
        object && object->space == Space::Pageable && (object->isArray || object->family != Family::Variable))
      run_.include(object->unplaced);
  accesses_.expose(frame.variables);
  // What `this` and the result's address lead to.
  accesses_.expose(llvm::ArrayRef(frame.values).take_front(frame.function.parameterCount));
  accesses_.forgetGlobals();
  work_.wait();
}

} // namespace cuda_tidy::host
