#include "engine/analysis/host/accesses.h"

namespace cuda_tidy::host {

void Accesses::byHost(TermId address, bool writes, int argument) {
  if (writes) markWritten(address);
  const auto targets = run_.objects.targets(address, run_.reach());
  if (targets.empty()) return;
  const TermId root = run_.terms.rootOf(targets.front().value);
  if (const auto expected = expected_.find(root); expected != expected_.end()) {
    if (!writes && expected->second.onDevice != undefined)
      run_.events.transfers[expected->second.transfer].bringsResultsBack = true;
    expected_.erase(expected);
  }
  if (targets.size() == 1) work_.touch(targets.front().value, writes ? Race::Writes : Race::Reads);
  const Object* object = run_.objects.find(root);
  if (object ? object->space == Space::Pageable : run_.terms[root].kind != TermKind::OneOf) return;
  const Pointee memory = run_.describe(address);
  const bool isFault = memory.space == Space::Device || memory.space == Space::DeviceVariable || memory.freed;
  if (isFault && reported_.insert({&run_.here().get(), root}).second)
    run_.events.accesses.push_back(
        {.path = run_.cursor.callPath(), .memory = memory, .argument = argument, .writes = writes});
}

void Accesses::byApi(llvm::ArrayRef<TermId> arguments) {
  for (const auto [position, argument] : llvm::enumerate(arguments)) {
    if (run_.terms[argument].type != pointerType && !run_.objects.find(argument)) continue;
    if (const Pointee memory = run_.describe(argument); memory.freed || memory.space == Space::DeviceVariable)
      run_.events.accesses.push_back({.path = run_.cursor.callPath(),
                                      .actor = Access::Api,
                                      .memory = memory,
                                      .argument = static_cast<int>(position)});
  }
}

void Accesses::markWritten(TermId pointer, bool byKernel) {
  for (const TermId root : run_.terms.rootsOf(pointer)) {
    Object* object = byKernel ? &run_.objects[root] : run_.objects.find(root);
    if (object) object->wasWritten = true;
    if (!byKernel) continue;
    object->wasWrittenByKernel = true;
    // A kernel that comes first shows that a copy may have been meant for the device after all.
    for (auto& [onHost, expected] : expected_)
      if (expected.onDevice == root) expected.onDevice = undefined;
  }
}

void Accesses::expectResults(TermId onHost, TermId onDevice) {
  expected_[onHost] = {.transfer = run_.events.transfers.size() - 1, .onDevice = onDevice};
}

bool Accesses::isShared(TermId address) {
  Term step = run_.terms[run_.objects.onlyTarget(address, run_.reach())];
  for (; step.isStep(); step = run_.terms[step.a])
    if (step.kind == TermKind::Offset && !run_.terms.constantOf(step.b)) return true;
  return step.kind != TermKind::Object || step.has(IsGlobal);
}

void Accesses::store(TermId address, TermId value) {
  if (run_.terms[run_.terms.rootOf(address)].kind == TermKind::OneOf) ownership_.handOverContents(address);
  run_.memory.store(address, value, run_.reach());
  // Whoever else can see that memory may free what it points to.
  if (run_.terms[value].has(PointsToObject) && isShared(address)) ownership_.handOver(value);
}

void Accesses::copy(TermId destination, TermId source, Memory::Extent extent) {
  if (run_.terms[run_.terms.rootOf(destination)].kind == TermKind::OneOf)
    ownership_.handOverContents(destination);
  run_.memory.copy(destination, source, run_.reach(), extent);
  if (isShared(destination) || run_.terms[run_.terms.rootOf(source)].kind == TermKind::OneOf)
    ownership_.handOver(source);
}

void Accesses::forget(TermId address, Memory::Extent extent, TermId contents) {
  markWritten(address);
  ownership_.handOverContents(address);
  if (contents == undefined)
    run_.memory.forget(address, run_.reach(), extent);
  else
    run_.memory.fill(address, contents, run_.reach(), extent);
}

void Accesses::expose(llvm::ArrayRef<TermId> pointers) {
  ownership_.handOver(pointers);
  for (const TermId root : ownership_.reachableFrom(pointers)) {
    markWritten(root);
    run_.memory.forget(root, run_.reach(), Memory::Extent::Array);
  }
}

TermId Accesses::addressOfGlobal(uint32_t index) {
  const Routine& routine = run_.cursor.frame->routine;
  const Global& own = routine.facts().globals[index];
  const Global* definition = run_.analyses.program().definitionOf(routine, index).second;
  TermId& address = globals_[definition];
  if (address != undefined) return address;
  address = run_.terms.make(
      {.kind = TermKind::Object, .type = pointerType, .traits = IsGlobal, .number = run_.terms.size()});
  run_.objects[address] = {.space = own.space,
                           .family = Family::Variable,
                           .origin = run_.here(),
                           .name = own.name,
                           .bytes =
                               definition->bytes != 0 ? run_.terms.constant(definition->bytes) : undefined,
                           .isArray = own.isArray};
  return globalRoots_.emplace_back(address);
}

void Accesses::forgetGlobals() { expose(globalRoots_); }

void Accesses::free(TermId pointer, Family family) {
  const auto targets = run_.objects.targets(pointer, run_.reach());
  if (const Pointee memory = run_.describe(pointer); memory.family != Family::Unknown || memory.freed)
    run_.events.deallocations.push_back({.path = run_.cursor.callPath(), .family = family, .memory = memory});
  if (targets.size() == 1) work_.touch(targets.front().value, Race::Frees);
  // What it held may now be freed through a copy that is not in sight.
  if (family == Family::Device) ownership_.handOverContents(pointer);
  for (const auto [address, when] : targets) {
    const TermId root = run_.terms.rootOf(address);
    const bool isOneOfMany = run_.terms[root].kind == TermKind::OneOf;
    for (const TermId each : run_.terms.rootsOf(root)) {
      // A loop that frees the elements of an array is taken to reach them all.
      ownership_.release(each, isOneOfMany ? Predicate::Always : when);
      run_.objects[each].wasFreed = true;
      work_.drop(each);
    }
    Object& object = run_.objects[root];
    // Memory that is known only by its free or delete is plain host memory, which is other tools' business.
    const bool isPlain =
        (family == Family::Malloc || family == Family::New) && object.space == Space::Unknown;
    if (isPlain || isOneOfMany || address != root || run_.terms.constantOf(root)) continue;
    object.freed = run_.predicates.either(object.freed, when);
    object.freedAt = run_.here();
    object.testsBeforeFree = run_.predicates.testCount();
    if (!ownership_.isAllocation(root)) freedRoots_.push_back(root);
  }
}

void Accesses::reviveGraphMemory() {
  for (const TermId root : std::exchange(freedRoots_, {})) run_.objects[root].freed = Predicate::Never;
}

void Accesses::endLifetime(TermId variable) {
  // A container's elements end with it.
  if (!work_.isEmpty() && !run_.cursor.frame->function.isMain()) {
    work_.touch(variable, Race::LeavesScope);
    work_.touch(run_.load(run_.terms.member(variable, storageMember)), Race::LeavesScope);
  }
  if (!work_.isEmpty()) work_.drop(variable);
  if (run_.memory.wasWritten(variable)) run_.memory.fill(variable, undefined, run_.reach());
}

} // namespace cuda_tidy::host
