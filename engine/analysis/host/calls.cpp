// Calls of the project's functions, and of code that is not in sight.

#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/host/interpreter.h"

namespace cuda_tidy::memory {
namespace {

constexpr int deepestCall = 24;
/// Up to these sizes a function is always followed: any at all, and one that uses CUDA.
constexpr uint32_t smallFunction = 600;
constexpr uint32_t mediumFunction = 4000;

/// Whether the library function walks, on the host, the range that its first arguments point to. Thrust does
/// so for raw pointers, unless a policy comes first.
bool walksRangeOnHost(llvm::StringRef name) {
  return (name.consume_front("std::") || name.consume_front("thrust::")) &&
         llvm::is_contained({"all_of",        "any_of",      "count",          "count_if",
                             "fill",          "find",        "find_if",        "for_each",
                             "is_sorted",     "max_element", "min_element",    "minmax_element",
                             "none_of",       "reduce",      "reverse",        "sequence",
                             "sort",          "stable_sort", "transform",      "transform_reduce",
                             "inner_product", "partial_sum", "vector::assign", "vector::vector"},
                            name);
}

} // namespace

Target Interpreter::targetOf(ValueId function) {
  const Value& value = values_[state_.resolve(function)];
  return value.kind == Value::Function ? program_.target(program_.routines()[value.a], value.b) : Target();
}

ValueId Interpreter::call(const Op& op, Arguments operands) {
  llvm::SmallVector<ValueId, 8> arguments(operands.drop_front());
  Target target = program_.target(here());
  if (!target.callee) {
    // A function pointer, or a closure that is held by a pointer or a std::function.
    const bool isClosure = values_[state_.resolve(operands[0])].kind == Value::Pointer;
    if (Target held =
            targetOf(isClosure ? read(values_.member(state_.resolve(operands[0]), callMember)) : operands[0]);
        held.callee) {
      target = std::move(held);
      if (isClosure) arguments.insert(arguments.begin(), operands[0]);
    } else {
      handOver(operands[0], /*mayWrite=*/true);
    }
  } else if (target.candidates.size() == 1) {
    target.routine = target.candidates.front();
  }

  const Arguments given = Arguments(arguments).drop_front(target.callee && target.callee->isMethod ? 1 : 0);
  if (target.api && !kernel_) return apiCall(op, *target.api, given);
  if (target.routine && isWorthFollowing(*target.routine, arguments))
    return enter(*target.routine, arguments);
  if (target.isLibrary() || (target.callee && target.callee->name.starts_with("asm ")))
    return libraryCall(op, *target.callee, operands.drop_front());
  return unknownCall(op, operands.drop_front(),
                     !target.routine || analyses_.get<CallSummaries>().of(*target.routine).usesCuda);
}

bool Interpreter::isWorthFollowing(const Routine& callee, Arguments arguments) {
  if (callee.function->side == Side::Kernel || callee.function->isPattern || !isOfInterest(callee, arguments))
    return false;
  int depth = 0;
  for (const Frame* frame = frame_; frame; frame = frame->caller, ++depth)
    if (&frame->routine == &callee) return false;
  if (depth <= deepestCall && steps_ <= stepLimit_ / 2) return true;
  if (kernel_ || analyses_.get<CallSummaries>().of(callee).usesCuda)
    notePartial(depth > deepestCall ? "memory is not followed through calls that are nested this deeply"
                                    : "it is too long to follow memory through all its calls");
  return false;
}

void Interpreter::notePartial(const char* reason) {
  // The outermost, since the budget is spent on all that it calls.
  const Routine* blamed = nullptr;
  for (const Frame* frame = frame_; frame && !(kernel_ && frame == kernel_->launcher); frame = frame->caller)
    if (frame->routine.isReported) blamed = &frame->routine;
  if (blamed) analyses_.notePartial(*blamed, reason);
}

bool Interpreter::isOfInterest(const Routine& callee, Arguments arguments) {
  const CallSummaries::Summary& summary = analyses_.get<CallSummaries>().of(callee);
  if (summary.size <= smallFunction || kernel_ ||
      (summary.usesCuda && (summary.size <= mediumFunction || isInMain_)))
    return true;
  // A large function that is told nothing finds no more here than when it is run by itself.
  return llvm::any_of(reachableFrom(arguments), [&](ObjectId id) {
    const Object& object = values_.object(id);
    if (summary.usesCuda && object.space != Space::Unknown &&
        (object.family != Family::Variable || object.isArray))
      return true;
    return object.space == Space::Device || markOn(Track::Pending, id);
  });
}

ValueId Interpreter::libraryCall(const Op& op, const Callee& callee, Arguments arguments) {
  const llvm::ArrayRef<Argument> passing = function().argumentsOf(op);
  const llvm::StringRef name = callee.name;
  if (kernel_ && intrinsicDereferences(name))
    for (const auto [argument, how] : llvm::zip(arguments, passing))
      if (values_[argument].kind == Value::Pointer || values_[argument].kind == Value::Choice)
        hostAccess(argument, how.pointeeSize, how.isWritable);
  const bool isCuda = function().callOf(op).status != 0;
  if (const size_t first = callee.isMethod ? 1 : 0;
      !kernel_ && arguments.size() > first + 1 && passing[first].pointeeSize != 0 &&
      passing[first + 1].pointeeSize != 0 && walksRangeOnHost(name))
    hostAccess(arguments[first], 1, /*writes=*/false, static_cast<int>(first));
  // It may record an event.
  if (isCuda) state_.set(Track::Flags, FirstUnrecordedMark, values_.constant(0));
  // A graph that allocates makes the same addresses live again each time that it runs.
  if (isGraphName(name))
    state_.clear(Track::Life, [&](ObjectId object, ValueId) { return !allocations_.contains(object); });
  if (isCuda && !kernel_) apiAccess(arguments);
  // Libraries wait for the GPU whenever they hand back a result.
  if ((isCuda && !isRuntimeName(name)) || name.starts_with("thrust::") || name.starts_with("at::") ||
      name.starts_with("c10::") || name.starts_with("rmm::"))
    synchronize();
  const bool callsBack = noteCallbacks(arguments);
  for (const auto [argument, how] : llvm::zip(arguments, passing)) {
    const Value& value = values_[argument];
    // The CUDA libraries free nothing that they are passed, but user data may come back in a callback.
    const bool isOnHost = value.kind != Value::Pointer || values_.object(value.a).space == Space::Pageable;
    if (!isCuda || (isOnHost && value.kind == Value::Pointer)) {
      // A method changes its own object, and leaves what that only refers to alone.
      const bool sharesObject =
          how.className == symbolOf("shared_ptr") || how.className == symbolOf("reference_wrapper");
      const bool reachesDeep = sharesObject || (how.isWritable && !isCuda &&
                                                (callsBack || (!callee.isMethod && !name.contains("::"))));
      if (reachesDeep)
        for (const ObjectId inner : reachableFrom(argument))
          if (value.kind != Value::Pointer || inner != value.a) forget(values_.addressOf(inner), false);
      handOver(argument, /*mayWrite=*/false);
    }
    if (how.isWritable) forget(argument, /*withNeighbours=*/true);
    if (isCuda) markWritten(argument);
  }
  if (isGraphName(name)) graphCall(name, arguments);
  return values_.opaque();
}

void Interpreter::graphCall(llvm::StringRef name, Arguments arguments) {
  if (arguments.size() < 2 || name.contains("Upload")) return;
  const bool launches = name.contains("GraphLaunch");
  // Any other call may change what a graph does.
  if (!launches && !name.contains("GraphInstantiate")) return graphs_.clear();
  const auto graph = graphs_.find(state_.resolve(arguments[launches ? 0 : 1]));
  if (graph == graphs_.end() || graph->first == undefined) return;
  if (!launches) return void(graphs_.insert_or_assign(read(arguments[0]), graph->second));
  for (Mark work : graph->second) {
    work.stream = state_.resolve(arguments[1]);
    startWork(std::move(work));
  }
}

bool Interpreter::noteCallbacks(Arguments arguments) {
  bool isFound = false;
  for (const ValueId argument : arguments) {
    const Value& value = values_[argument];
    // A callback may run now or at any later time.
    const bool isClosure = value.kind == Value::Pointer &&
                           values_[read(values_.member(argument, callMember))].kind == Value::Function;
    if (isClosure || (value.kind == Value::Function && !targetOf(argument).callee->isLibrary &&
                      !targetOf(argument).callee->isKernel)) {
      handOver(argument, /*mayWrite=*/true);
      forgetGlobals();
      synchronize();
      isFound = true;
    }
  }
  return isFound;
}

/// Runs a smart pointer's deleter on a copy of the state, to see only how it would free the pointer.
void Interpreter::tryDeleter(ValueId deleter, ValueId pointer) {
  const Routine* routine = targetOf(deleter).routine;
  if (kernel_ || !routine || describePointer(pointer).freed || !isWorthFollowing(*routine, pointer)) return;
  llvm::SmallVector<ValueId, 2> arguments{pointer};
  if (routine->function->isMethod) arguments.insert(arguments.begin(), values_.opaque());
  State before = state_;
  state_.clear(Track::Pending, [](ObjectId, ValueId) { return true; });
  enter(*routine, arguments);
  state_ = std::move(before);
  isAlive_ = true;
}

ValueId Interpreter::unknownCall(const Op& op, Arguments arguments, bool mayUseCuda) {
  for (const auto [argument, how] : llvm::zip(arguments, function().argumentsOf(op))) {
    // What a constant object points to is not constant.
    for (const ObjectId inner : reachableFrom(argument))
      if (const std::optional<Value> own = values_.asPointer(argument); !own || inner != own->a)
        forget(values_.addressOf(inner), false);
    handOver(argument, /*mayWrite=*/false);
    if (how.isWritable) forget(argument, /*withNeighbours=*/true);
  }
  if (kernel_ && kernel_->isLastThread) isAlive_ = false;
  forgetGlobals();
  if (mayUseCuda) synchronize();
  return values_.opaque();
}

void Interpreter::handOver(Arguments values, bool mayWrite) {
  for (const ObjectId object : reachableFrom(values)) {
    if (!markOn(Track::Life, object)) state_.set(Track::Life, object, values_.constant(0));
    if (mayWrite) forget(values_.addressOf(object), false);
  }
}

void Interpreter::handOverContents(ObjectId holder) {
  if (allocations_.empty()) return;
  for (const ObjectId inner : state_.reachable(holder))
    if (inner != holder && !markOn(Track::Life, inner)) state_.set(Track::Life, inner, values_.constant(0));
}

void Interpreter::forgetGlobals() {
  llvm::SmallVector<ObjectId> globals = state_.objectsWithContents();
  steps_ += globals.size() / 16;
  llvm::erase_if(globals, [&](ObjectId object) { return !values_.object(object).isGlobal; });
  for (const ObjectId object : state_.reachable(globals))
    if (!values_.object(object).isGlobal) forget(values_.addressOf(object), false);
  if (!globals.empty()) state_.drop(0, [&](ObjectId object) { return values_.object(object).isGlobal; });
  state_.set(Track::Flags, GlobalsEpoch, values_.opaque());
}

} // namespace cuda_tidy::memory
