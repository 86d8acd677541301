#include "engine/analysis/host/launcher.h"

#include "engine/analysis/device/launched_kernel.h"

#include <llvm/ADT/MapVector.h>

namespace cuda_tidy::host {
namespace {

bool takesObject(const Launch& launch, size_t parameter) {
  return launch.kernel &&
         llvm::StringRef(launch.kernel->typeLetters).substr(parameter + 1).starts_with(ObjectLetter);
}

/// With __block_size__ the kernel fixes the block, and the launch counts clusters.
void applyBlockSize(Terms& terms, Launch& launch) {
  for (size_t axis = 0; axis < 3; ++axis) {
    launch.block[axis] = terms.constant(launch.kernel->blockSize[axis], unsignedType);
    if (const uint32_t blocks = launch.kernel->clusterSize[axis]; blocks != 0)
      launch.grid[axis] = terms.binary(Operator::Multiply, launch.grid[axis],
                                       terms.constant(blocks, unsignedType), unsignedType);
  }
}

} // namespace

Launch Launcher::launchOf(TermId kernel) {
  const Target target = run_.targetOf(kernel);
  Launch launch{run_.path(), run_.cursor.callPath(), target.callee, target.routine};
  const Limit limit = limits_.lookup(target.callee);
  launch.limitCalls = limit.calls;
  launch.hasOwnLimit = limit.isSet;
  launch.ownLimit = limit.bytes;
  return launch;
}

void Launcher::setAttribute(const ModelCall& call) {
  // The runtime and the driver give it the same number.
  constexpr int64_t maxDynamicSharedMemorySize = 8;
  const Callee* kernel = run_.targetOf(call[call.model.kernel]).callee;
  const std::optional<int64_t> attribute = run_.terms.constantOf(call[call.model.attribute]);
  run_.events.sharedLimits.push_back({.site = run_.here(),
                                      .kernel = kernel,
                                      .isOther = attribute && attribute != maxDynamicSharedMemorySize});
  if (!kernel || attribute != maxDynamicSharedMemorySize) return;
  Limit& limit = limits_[kernel];
  if (!llvm::is_contained(limit.calls, run_.here())) limit.calls.push_back(run_.here());
  run_.include(limit.isSet);
  limit.bytes = run_.terms.select(run_.reach(), call[call.model.value], limit.bytes);
}

std::array<TermId, 3> Launcher::shapeOf(TermId shape) {
  Terms& terms = run_.terms;
  std::array<TermId, 3> sizes{terms.convert(shape, unsignedType), terms.constant(1, unsignedType),
                              terms.constant(1, unsignedType)};
  if (terms[shape].isInteger()) return sizes;
  for (const auto [size, axis] : llvm::zip(sizes, std::array{"x", "y", "z"}))
    if ((size = run_.loadMember(shape, axis, unsignedType)) == undefined) size = terms.unknown(unsignedType);
  return sizes;
}

void Launcher::launch(llvm::ArrayRef<TermId> operands) {
  Launch event = launchOf(operands.consume_front());
  event.grid = shapeOf(operands[GridArgument]);
  event.block = shapeOf(operands[BlockArgument]);
  event.sharedBytes = operands[SharedArgument];
  llvm::append_range(event.arguments, operands.drop_front(FirstKernelArgument));
  accesses_.byApi(operands[StreamArgument]);
  start(std::move(event), operands[StreamArgument]);
}

TermId Launcher::argumentAt(TermId address, const Launch& launch) {
  const size_t index = launch.arguments.size();
  if (takesObject(launch, index)) return address;
  const Function* kernel = launch.definition ? launch.definition->function : nullptr;
  return run_.load(address,
                   kernel && index < kernel->parameterCount ? kernel->variables[index].type : pointerType);
}

void Launcher::launch(const ModelCall& call) {
  const Model& model = call.model;
  Launch event = launchOf(call[model.kernel]);
  const TermId parameters = call[model.parameters];
  event.mayBeCooperative = model.has(Attribute::Cooperative) || model.isFromUser || parameters != undefined;
  const auto operand = [&](int position, const char* member) {
    return parameters != undefined ? run_.terms.member(parameters, symbolOf(member)) : call[position];
  };
  event.grid = shapeOf(operand(model.grid, "gridDim"));
  event.block = shapeOf(operand(model.block, "blockDim"));
  event.sharedBytes = parameters != undefined ? run_.loadMember(parameters, "dynamicSmemBytes", sizeType)
                                              : call[model.sharedBytes];
  if (model.arguments != Model::absent)
    llvm::append_range(
        event.arguments,
        llvm::ArrayRef(call.arguments).drop_front(std::min<size_t>(model.arguments, call.arguments.size())));
  if (const TermId list = call[model.argumentList]; list != undefined) {
    for (const TermId root : ownership_.reachableFrom(list)) accesses_.markWritten(root);
    for (size_t index = 1; event.kernel && index < event.kernel->typeLetters.size(); ++index) {
      const TermId address = run_.load(
          run_.terms.element(list, run_.terms.constant(std::ssize(event.arguments)), sizeof(void*)));
      event.arguments.push_back(argumentAt(address, event));
    }
  }
  start(std::move(event),
        parameters != undefined ? run_.loadMember(parameters, "stream") : call[model.stream]);
}

llvm::SmallVector<TermId> Launcher::objectsPassed(const Launch& launch) {
  llvm::SmallSetVector<TermId, 8> found;
  const auto addContents = [&](TermId root) {
    for (const TermId cell : run_.memory.pointerCells(root))
      found.insert_range(run_.terms.rootsOf(run_.load(cell)));
  };
  for (const auto [index, argument] : llvm::enumerate(launch.arguments)) {
    if (takesObject(launch, index))
      addContents(run_.terms.rootOf(argument));
    else if (run_.terms[argument].type == pointerType)
      found.insert_range(run_.terms.rootsOf(argument));
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the set grows in the loop.
  for (size_t next = 0; next < found.size(); ++next) addContents(found[next]);
  return {found.begin(), found.end()};
}

void Launcher::start(Launch launch, TermId stream) {
  if (launch.sharedBytes == undefined) launch.sharedBytes = run_.terms.unknown(sizeType);
  launch.time = run_.memory.now();
  if (launch.kernel && launch.kernel->blockSize[0] != 0) applyBlockSize(run_.terms, launch);

  for (const Frame* frame = run_.cursor.frame; frame; frame = frame->caller)
    launch.isInLoop |= frame->loopDepth != 0;
  const llvm::SmallVector<TermId> passed = objectsPassed(launch);
  const auto isSuspect = [&](TermId root) {
    const Pointee memory = run_.describe(root);
    return memory.freed || (memory.space != Space::Device && memory.space != Space::Unknown);
  };
  if (!launch.definition)
    accesses_.byApi(launch.arguments);
  else if (llvm::any_of(passed, isSuspect))
    followAccesses(launch, stream);
  for (const TermId root : passed) {
    // A captured launch runs later, with its graph.
    if (const Object* object = run_.objects.find(root);
        object && !object->wasWritten && object->family == Family::Device && !work_.mayBeCapturing())
      launch.unwritten.push_back(root);
    accesses_.markWritten(root, /*byKernel=*/true);
    accesses_.forget(root, Memory::Extent::Array);
  }
  if (launch.reach != Predicate::Never) run_.events.launches.push_back(std::move(launch));
}

void Launcher::followAccesses(const Launch& launch, TermId stream) {
  device::LaunchedKernel kernel(run_.analyses, launch);
  run_.result.functionsRead.insert(launch.definition);
  if (!kernel.trace.isComplete) run_.result.partial.note(*kernel.trace.root, device::tooLongToTrace);
  run_.budget.spend(kernel.trace.accesses.size());
  llvm::SmallMapVector<TermId, PendingWork::Work, 4> used;
  bool polls = false;
  for (const device::Event& access : kernel.trace.accesses) {
    const bool writes = access.kind != device::EventKind::Read;
    for (const auto [pointer, when] : kernel.hostPointersOf(access)) {
      const Pointee memory = run_.objects.describe(pointer, when);
      const TermId address = run_.objects.onlyTarget(pointer, when);
      polls |= !writes && access.isPolling && memory.space != Space::Device;
      const auto [use, isNew] = used.try_emplace(address != undefined ? run_.terms.rootOf(address) : pointer);
      if (isNew && (memory.freed || memory.space == Space::Pageable || memory.space == Space::DeviceVariable))
        run_.events.accesses.push_back({.path = launch.path,
                                        .actor = Access::Kernel,
                                        .memory = memory,
                                        .writes = writes,
                                        .inKernel = access.site});
      if ((memory.space == Space::Managed || memory.space == Space::Pinned) &&
          (isNew || (writes && !use->second.writes)))
        use->second = {.stream = stream, .address = address, .writes = writes};
    }
  }
  // A kernel that waits for the host to change a value is meant to run alongside it.
  for (auto& [root, work] : used) {
    work.coversAll = llvm::is_contained(launch.arguments, root);
    if (!polls) work_.start(work);
  }
}

} // namespace cuda_tidy::host
