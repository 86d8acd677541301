// Who may touch an object when: its side, its lifetime, and the GPU's work on it.

#include "engine/analysis/failure_paths.h"
#include "engine/analysis/host/interpreter.h"
#include "engine/analysis/status_flow.h"
#include "engine/ir/control_flow.h"

namespace cuda_tidy::memory {

ValueId Interpreter::addMark(Mark mark) {
  marks_.push_back(std::move(mark));
  return values_.intern({.kind = Value::Mark, .number = std::ssize(marks_) - 1});
}

const Interpreter::Mark* Interpreter::markOn(Track track, ObjectId object) {
  const ValueId held = state_.get(track, object);
  if (values_[held].kind == Value::Constant) return nullptr;
  const auto all = state_.alternatives(held);
  const bool isCertain = llvm::all_of(all, [&](ValueId each) { return values_[each].kind == Value::Mark; });
  return isCertain ? &marks_[values_[all[0]].number] : nullptr;
}

Memory Interpreter::describe(ObjectId id) {
  const Object& object = values_.object(id);
  Memory memory{
      .space = object.space, .family = object.family, .origin = object.origin, .isArray = object.isArray};
  if (object.name) memory.name = object.origin.routine->location(object.name);
  if (const std::optional<int64_t> changed =
          values_.constantOf(state_.resolve(state_.get(Track::NewSpace, id)));
      changed != 0)
    memory.space = changed ? static_cast<Space>(*changed - 1) : Space::Unknown;
  for (const ObjectId member : object.members)
    if (values_.constantOf(state_.get(Track::NewSpace, member)) != 0) memory.space = Space::Unknown;
  memory.isOnHost = memory.space == Space::Pageable || memory.space == Space::Pinned;
  if (const Mark* freed = markOn(Track::Life, id)) memory.freed = freed->trace.site;
  return memory;
}

Memory Interpreter::describePointer(ValueId pointer) {
  const auto pointers = pointersIn(pointer);
  if (pointers.empty()) return {};
  Memory memory = describe(pointers[0].a);
  for (const Value& each : llvm::drop_begin(pointers)) {
    const Memory other = describe(each.a);
    if (other.space != memory.space) memory.space = Space::Unknown;
    if (other.family != memory.family) memory.family = Family::Unknown;
    memory.isOnHost &= other.isOnHost;
    if (!other.freed) memory.freed = {};
  }
  return memory;
}

void Interpreter::markWritten(ValueId pointer, bool byKernel) {
  values_.forEachObject(pointer, [&](ObjectId id) {
    Object& object = values_.object(id);
    object.wasWritten = true;
    object.wasLastWrittenByKernel |= byKernel;
    if (!byKernel) return;
    // A kernel that comes first shows that a copy may have been meant for the device after all.
    for (auto& [host, copy] : awaitedResults_)
      if (copy.second == id) copy.first = none;
  });
}

void Interpreter::hostAccess(ValueId address, int64_t bytes, bool writes, int argument) {
  const auto pointers = pointersIn(address);
  if (kernel_) {
    if (pointers.size() != 1 && kernel_->isLastThread) return;
    const auto isPageable = [&](const Value& each) {
      return each.a < kernel_->firstObject && describe(each.a).space == Space::Pageable;
    };
    // It does not matter which of several pointers is used, if the kernel can use none of them.
    if (pointers.size() == 1 || (!pointers.empty() && llvm::all_of(pointers, isPageable)))
      return kernelAccess(pointers[0], bytes, writes);
    // Where threads choose between arguments, some use each. What the host chose is not known.
    for (const Value& pointer : pointers)
      if (llvm::is_contained(kernel_->given, pointer.a)) kernelAccess(pointer, bytes, writes);
    return;
  }
  if (writes) markWritten(address);
  if (pointers.empty()) return;
  const ObjectId id = pointers[0].a;
  if (const auto awaited = awaitedResults_.find(id); awaited != awaitedResults_.end()) {
    if (!writes && awaited->second.first != none)
      events_.transfers[awaited->second.first].bringsResultsBack = true;
    awaitedResults_.erase(awaited);
  }
  if (pointers.size() == 1) reportRace(pointers[0], writes ? Race::Writes : Race::Reads);
  const Object& object = values_.object(id);
  if (object.space == Space::Pageable || (object.space == Space::Unknown && !object.wasFreed)) return;
  const Memory memory = describePointer(address);
  const bool isFault = memory.space == Space::Device || memory.space == Space::DeviceVariable || memory.freed;
  if (isFault && reported_.insert({&here().get(), id}).second)
    events_.accesses.push_back({.trace = trace(), .memory = memory, .argument = argument, .writes = writes});
}

void Interpreter::apiAccess(Arguments arguments) {
  for (const auto [position, argument] : llvm::enumerate(arguments)) {
    const Value::Kind kind = values_[argument].kind;
    if (kind != Value::Pointer && kind != Value::Choice && !values_.hasPointee(argument)) continue;
    const Memory memory = describePointer(argument);
    if (memory.freed || memory.space == Space::DeviceVariable)
      events_.accesses.push_back(
          {.trace = trace(), .actor = Access::Api, .memory = memory, .argument = static_cast<int>(position)});
  }
}

void Interpreter::startWork(Mark work) {
  const auto pointers = pointersIn(work.pointer);
  if (pointers.size() != 1 || !values_.object(pointers[0].a).members.empty()) return;
  if (values_.constantOf(state_.get(Track::Flags, IsCapturing)) != 0)
    return captured_.push_back(std::move(work));
  const Value& pointer = pointers[0];
  const std::optional<Linear> extent =
      values_.linear(pointer.number != undefined ? pointer.number : values_.object(pointer.a).bytes);
  work.coversAll |= extent && values_.constantOf(pointer.c) == 0 && extent == values_.linear(work.bytes);
  work.pointer = values_.intern(pointer);
  work.trace = trace();
  if (const Mark* earlier = markOn(Track::Pending, pointer.a); work.writes || !earlier || !earlier->writes)
    state_.set(Track::Pending, pointer.a, addMark(std::move(work)));
}

/// Whether the running op is in a loop's condition. A loop that waits for a value to change is meant to race.
bool Interpreter::isPolling() {
  const auto& flow = analyses_.of<ControlFlow>(frame_->routine);
  const BlockId block = function().blockOf(frame_->op);
  const BlockId loop = flow.loopOf(block);
  return loop != none && function().terminator(block).kind == OpKind::Branch &&
         (block == loop || block == flow.loopEnd(loop));
}

void Interpreter::reportRace(const Value& pointer, Race::Kind kind) {
  const Mark* work = markOn(Track::Pending, pointer.a);
  if (!work || (kind == Race::Reads && !work->writes)) return;
  if (kind == Race::Reads || kind == Race::Writes) {
    // Pipelines work on one part of a buffer while the GPU has another.
    const Value& used = values_[work->pointer];
    const std::optional<int64_t> offset = values_.constantOf(pointer.c);
    const std::optional<int64_t> start = values_.constantOf(used.c);
    const bool isInside =
        offset && start && *offset >= *start && values_.constantOf(work->bytes) > *offset - *start;
    const bool isSame =
        pointer.c == used.c && (pointer.c != undefined || (pointer.b == used.b && !values_.isWild(used.b)));
    const bool isSameMember = work->bytes != undefined || values_.ancestorLike(pointer.b, used.b) != none ||
                              values_.ancestorLike(used.b, pointer.b) != none ||
                              values_.path(used.b).member == elementsMember;
    const bool polls = isPolling();
    if (polls) state_.set(Track::Pending, pointer.a, values_.constant(0));
    if (polls || !(isInside || isSame || (work->coversAll && isSameMember))) return;
  }
  events_.races.push_back(
      {.trace = trace(), .kind = kind, .memory = describe(pointer.a), .work = work->trace});
  // One finding for each piece of work is enough.
  state_.set(Track::Pending, pointer.a, values_.constant(0));
}

void Interpreter::synchronize(ValueId stream) {
  const auto createdStream = [&](ValueId value) {
    const Value& pointer = values_[state_.resolve(value)];
    const bool isOne = pointer.kind == Value::Pointer && values_.object(pointer.a).family == Family::Stream &&
                       values_.object(pointer.a).members.empty();
    return isOne ? pointer.a : none;
  };
  const ObjectId awaited = createdStream(stream);
  llvm::SmallDenseSet<ObjectId> elsewhere;
  for (const auto& [object, value] :
       awaited == none ? decltype(state_.entries({})){} : state_.entries(Track::Pending))
    if (const Mark* work = markOn(Track::Pending, object);
        work && createdStream(work->stream) != none && createdStream(work->stream) != awaited)
      elsewhere.insert(object);
  state_.clear(Track::Pending, [&](ObjectId object, ValueId) { return !elsewhere.contains(object); });
}

/// No event stands for work that began after the last one was recorded.
void Interpreter::awaitEvent() {
  const int64_t first = values_.constantOf(state_.get(Track::Flags, FirstUnrecordedMark)).value_or(0) - 1;
  state_.clear(Track::Pending, [&](ObjectId, ValueId work) {
    return first < 0 || values_[work].kind != Value::Mark || values_[work].number < first;
  });
}

void Interpreter::endLifetime(ObjectId variable) {
  // A container's elements end with it.
  if (!function().isMain() && !kernel_ && !state_.entries(Track::Pending).empty()) {
    reportRace(values_[values_.addressOf(variable)], Race::LeavesScope);
    const ValueId elements = read(values_.member(values_.addressOf(variable), storageMember));
    if (values_.hasPointee(elements)) reportRace(*values_.asPointer(elements), Race::LeavesScope);
  }
  state_.drop(variable);
  steps_ += state_.size() / 32;
}

/// Whether the callers turn the failure that this function is returning into the end of the program.
bool Interpreter::failureEndsProgram() {
  for (const Frame* caller = frame_->caller; caller; caller = caller->caller) {
    const Fate fate = analyses_.get<StatusFlow>().fateOf({&caller->routine, caller->op});
    if (fate.isFatal || (caller->routine.function->isMain() && (fate.isReturned || caller->loopDepth == 0)))
      return true;
    if (!fate.isReturned && caller->loopDepth != 0) return false;
  }
  return false;
}

void Interpreter::findLeaks() {
  if (kernel_ || allocations_.empty()) return;
  llvm::SmallDenseSet<ObjectId> lost;
  for (const auto& [object, life] : state_.entries(Track::Life)) {
    if (object < frame_->firstObject || !allocations_.contains(object)) continue;
    // An allocation whose status is never tested counts as made, unless another path frees it.
    const bool isUntested =
        life == allocations_[object].life && state_.resolve(life) == life && !values_.object(object).wasFreed;
    if (isUntested || values_.constantOf(state_.resolve(life)) == 1) lost.insert(object);
  }
  if (lost.empty()) return;
  steps_ += state_.size() / 4;
  state_.forEachLink([&](ObjectId, ObjectId pointee) { lost.erase(pointee); });
  if (lost.empty()) return;
  const bool isFailing =
      here().get().kind == OpKind::Return && (values_.constantOf(state_.get(Track::Flags, HasFailed)) == 1 ||
                                              FailurePaths::looksLikeFailure(function(), here().get()));
  const bool endsProgram = isFailing && failureEndsProgram();
  for (const ObjectId object : lost) {
    state_.set(Track::Life, object, values_.constant(0));
    if (!endsProgram)
      events_.leaks.push_back(
          {.trace = allocations_[object].trace, .family = values_.object(object).family, .lost = here()});
  }
}

} // namespace cuda_tidy::memory
