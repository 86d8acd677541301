// Launches. A kernel is run, on a copy of the state, only where its arguments give cause.

#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/host/interpreter.h"
#include "engine/ir/control_flow.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::memory {
namespace {

constexpr size_t kernelSteps = 30000;
constexpr std::array<Symbol, 3> axes{symbolOf("x"), symbolOf("y"), symbolOf("z")};
constexpr int64_t warpSize = 32;

size_t builtin(BuiltinVariable variable, size_t axis) { return (3 * static_cast<size_t>(variable)) + axis; }

/// Whether `value` is made of the thread's position and constants alone.
bool isThreadPosition(const Function& function, const Uses& uses, const Op& value, int depth = 0) {
  const Op& op = function.unconverted(value);
  if (op.kind == OpKind::Builtin || op.kind == OpKind::Constant) return true;
  if (depth > 6) return false;
  if (op.kind == OpKind::Binary)
    return isThreadPosition(function, uses, function.operand(op, 0), depth + 1) &&
           isThreadPosition(function, uses, function.operand(op, 1), depth + 1);
  const uint32_t variable = privateVariable(function, op);
  return variable != none && variable >= function.parameterCount && uses.storesTo(variable).size() == 1 &&
         isThreadPosition(function, uses, function.operand(function.ops[uses.storesTo(variable)[0]], 1),
                          depth + 1);
}

} // namespace

void Interpreter::launch(ValueId kernel, ValueId grid, ValueId block, ValueId shared, ValueId stream,
                         Arguments arguments, llvm::ArrayRef<Argument> passing) {
  const Target target = targetOf(kernel);
  Launch event{.trace = trace(),
               .kernel = target.callee,
               .definition = target.routine,
               .sharedBytes = state_.range(shared)};
  for (const ValueId argument : arguments) event.arguments.push_back(state_.range(state_.resolve(argument)));
  KernelRun run{.launch = event, .launcher = frame_};
  bool isConstant = true;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const ValueId blocks = run.builtins[builtin(BuiltinVariable::GridDim, axis)] =
        state_.resolve(read(values_.member(grid, axes[axis])));
    const ValueId threads = run.builtins[builtin(BuiltinVariable::BlockDim, axis)] =
        state_.resolve(read(values_.member(block, axes[axis])));
    event.grid[axis] = state_.range(blocks);
    event.block[axis] = state_.range(threads);
    isConstant &= values_.constantOf(blocks) > 0 && values_.constantOf(threads) > 0;
  }
  if (const Value& threads = values_[run.builtins[builtin(BuiltinVariable::BlockDim, 0)]];
      threads.kind == Value::Term && threads.operation == Operator::Divide) {
    const std::optional<int64_t> divisor = values_.constantOf(threads.b);
    const std::optional<Linear> dividend = values_.linear(threads.a);
    event.blockLooksLikeGrid = divisor && dividend && event.grid[0].isExact() &&
                               divisor == event.grid[0].low && *divisor % warpSize == 0 &&
                               dividend->constant == *divisor - 1;
  }
  if (here().get().kind == OpKind::Launch) apiAccess(stream);

  llvm::SmallVector<ObjectId> passed = reachableFrom(arguments);
  for (const auto [argument, how] : llvm::zip(arguments, passing))
    if (how.isObject && values_[argument].kind == Value::Pointer) llvm::erase(passed, values_[argument].a);
  const bool isSuspect = llvm::any_of(passed, [&](ObjectId object) {
    const Memory memory = describe(object);
    return memory.freed || (memory.space != Space::Device && memory.space != Space::Unknown);
  });
  if (target.routine) {
    const CallSummaries::Summary& summary =
        analyses_.get<CallSummaries>().of(program_.asDeviceSees(target.routine));
    if (isSuspect || (summary.usesDynamicShared && event.sharedBytes.high == 0))
      runKernel(run, arguments, passing);
    for (const auto& [object, use] : std::exchange(run.used, {}))
      if (const Space space = describe(object).space;
          !run.polls && (space == Space::Managed || space == Space::Pinned))
        startWork({.stream = state_.resolve(stream),
                   .pointer = use.first,
                   .writes = use.second,
                   .coversAll = llvm::any_of(arguments, [&](ValueId argument) {
                     return values_[argument].kind == Value::Pointer && values_[argument].a == object &&
                            values_.constantOf(values_[argument].c) == 0;
                   })});
    run.isLastThread = true;
    if (isConstant) runKernel(run, arguments, passing);
    // In a loop, other launches may cover the rest.
    bool isRepeated = false;
    for (const Frame* frame = frame_; frame; frame = frame->caller) isRepeated |= frame->loopDepth != 0;
    if (event.shortfall &&
        (summary.hasLoops || isRepeated || run.lastElement + 1 != event.shortfall->threads))
      event.shortfall.reset();
  } else {
    apiAccess(arguments);
  }
  for (const ObjectId object : passed) {
    markWritten(values_.addressOf(object), /*byKernel=*/true);
    handOverContents(object);
  }
  for (const ObjectId object : passed) state_.fill({object, rootPath}, values_.opaque());
  events_.launches.push_back(std::move(event));
}

void Interpreter::launchByApi(const Op& op, const ApiFunction& api, Arguments arguments) {
  if (api.effect == Effect::LaunchByConfig) {
    if (arguments.size() < 2) return;
    const auto field = [&](const char* name) {
      return values_.member(state_.resolve(arguments[0]), symbolOf(name));
    };
    // The kernel's arguments are passed by reference.
    llvm::SmallVector<ValueId> given;
    llvm::SmallVector<Argument> passing;
    const Routine* kernel = targetOf(arguments[1]).routine;
    for (const auto [index, address] : llvm::enumerate(arguments.drop_front(2))) {
      const bool isScalar = kernel && index < kernel->function->parameterCount &&
                            values_[read(address)].kind != Value::Opaque && read(address) != undefined;
      given.push_back(isScalar ? read(address) : values_.opaque());
      passing.emplace_back();
      if (!isScalar) handOver(address, /*mayWrite=*/false);
    }
    return launch(arguments[1], field("gridDim"), field("blockDim"), read(field("dynamicSmemBytes")),
                  read(field("stream")), given, passing);
  }
  if (arguments.size() < 6 || !function().argumentsOf(op)[1].isObject) return;
  for (const ObjectId object : reachableFrom(arguments[3])) markWritten(values_.addressOf(object));
  // The list holds the address of each of the kernel's arguments.
  llvm::SmallVector<ValueId> given;
  const Routine* kernel = targetOf(arguments[0]).routine;
  for (uint32_t index = 0; kernel && index < kernel->function->parameterCount; ++index) {
    const ValueId address =
        read(values_.element(state_.resolve(arguments[3]), values_.constant(index), sizeof(void*)));
    const ValueId value = state_.resolve(read(address));
    const bool isKnown = values_[value].kind == Value::Pointer || values_.constantOf(value) > 0;
    given.push_back(isKnown ? value : values_.opaque());
  }
  launch(arguments[0], arguments[1], arguments[2], arguments[4], arguments[5], given,
         llvm::SmallVector<Argument>(given.size()));
}

void Interpreter::runKernel(KernelRun& run, Arguments arguments, llvm::ArrayRef<Argument> passing) {
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    for (const auto& [index, size] : {std::pair(BuiltinVariable::ThreadIdx, BuiltinVariable::BlockDim),
                                      std::pair(BuiltinVariable::BlockIdx, BuiltinVariable::GridDim)}) {
      const std::optional<int64_t> count = values_.constantOf(run.builtins[builtin(size, axis)]);
      run.builtins[builtin(index, axis)] =
          count && (run.isLastThread || count == 1) ? values_.constant(*count - 1) : values_.opaque();
    }
  }
  State host = state_;
  run.firstObject = values_.objectCount();
  llvm::SmallVector<ValueId> copies(arguments);
  for (const auto [argument, how] : llvm::zip(copies, passing)) {
    if (values_[argument].kind == Value::Pointer) run.given.push_back(values_[argument].a);
    if (!how.isObject) continue;
    const ValueId copy = values_.addressOf(values_.addObject({}));
    copyObject(copy, std::exchange(argument, copy));
  }
  size_t used = 0;
  {
    const llvm::SaveAndRestore current(kernel_, &run);
    const llvm::SaveAndRestore steps(steps_, size_t{0});
    const llvm::SaveAndRestore limit(stepLimit_, kernelSteps);
    enter(program_.asDeviceSees(run.launch.definition), copies);
    used = steps_;
  }
  steps_ += used;
  state_ = std::move(host);
  isAlive_ = true;
}

void Interpreter::kernelAccess(const Value& pointer, int64_t bytes, bool writes) {
  KernelRun& run = *kernel_;
  const Object& object = values_.object(pointer.a);
  if (object.space == Space::DynamicShared && run.launch.sharedBytes.high == 0 &&
      !run.launch.usesMissingShared)
    run.launch.usesMissingShared = here();
  // A pointer read from a table stands for its entries, and if all are pageable any one shows the fault.
  if (pointer.a >= run.firstObject && !run.isLastThread && !object.members.empty() &&
      llvm::all_of(object.members, [&](ObjectId member) { return member < run.firstObject; }) &&
      describe(pointer.a).space == Space::Pageable)
    return kernelAccess(values_[values_.pointerTo(object.members.front())], bytes, writes);
  if (pointer.a >= run.firstObject) return;
  const Memory memory = describe(pointer.a);
  if (run.isLastThread) {
    const std::optional<int64_t> offset = values_.constantOf(pointer.c);
    const std::optional<int64_t> extent =
        values_.constantOf(state_.resolve(pointer.number != undefined ? pointer.number : object.bytes));
    run.lastElement = offset && bytes != 0 ? std::max(run.lastElement, *offset / bytes) : INT32_MAX;
    if (offset && extent > 0 && *offset > *extent - bytes && *offset < INT64_MAX / 2 && !run.launch.overrun)
      run.launch.overrun = {.access = here(), .memory = memory, .end = *offset + bytes, .bytes = *extent};
    return;
  }
  run.polls |= !writes && memory.space != Space::Device && isPolling();
  const auto [use, isNew] = run.used.try_emplace(pointer.a, values_.intern(pointer), writes);
  if (writes && !use->second.second) use->second = {values_.intern(pointer), true};
  if (isNew && (memory.freed || memory.space == Space::Pageable || memory.space == Space::DeviceVariable))
    events_.accesses.push_back({.trace = run.launch.trace,
                                .actor = Access::Kernel,
                                .memory = memory,
                                .writes = writes,
                                .inKernel = here()});
}

/// Watches for `if (i < n)`, where i counts the threads and n is a parameter.
void Interpreter::noteGuard(const Op& comparison, ValueId index, ValueId limit) {
  Launch& launch = kernel_->launch;
  const std::optional<int64_t> last = values_.constantOf(index);
  const std::optional<int64_t> elements = values_.constantOf(limit);
  if (!kernel_->isLastThread || frame_->caller != kernel_->launcher || !last || !elements) return;
  int64_t threads = 1;
  for (size_t axis = 0; axis < axes.size(); ++axis)
    if (llvm::MulOverflow(threads, launch.grid[axis].low, threads) != 0 ||
        llvm::MulOverflow(threads, launch.block[axis].low, threads) != 0)
      return;
  const uint32_t parameter =
      privateVariable(function(), function().unconverted(function().operand(comparison, 1)));
  if (parameter < function().parameterCount && *last + 1 == threads && threads < *elements &&
      isThreadPosition(function(), analyses_.of<Uses>(frame_->routine), function().operand(comparison, 0)))
    launch.shortfall = {.guard = here(), .threads = threads, .elements = *elements};
}

} // namespace cuda_tidy::memory
