#include "checks/wording.h"
#include "engine/analysis/core/summaries.h"
#include "engine/analysis/lost_code.h"
#include "engine/analysis/tensor_code.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

constexpr size_t deepestCaller = 8;

/// Work that goes to the default stream because nothing says otherwise.
struct Omission {
  /// The position of the argument that is left out; nothing if the function has no such parameter.
  std::optional<size_t> argument;
};

bool copiesWithinDevice(Site call, const Model& model) {
  if (model.effect != Effect::Copy || model.kind == Model::absent ||
      model.kind + 1 >= call.get().operandCount)
    return false;
  const Op& kind = call.function().operand(call.get(), model.kind + 1);
  return kind.kind == OpKind::Constant &&
         claimsOfKind(kind.number) == std::pair(Claim::Device, Claim::Device);
}

bool usesParameter(Analyses& analyses, const Routine& routine, size_t index) {
  return index < routine.function->parameterCount && !analyses.of<Uses>(routine).usersOf(index).empty();
}

std::optional<Omission> omissionAt(Analyses& analyses, Site site) {
  const Op& op = site.get();
  if (op.kind != OpKind::Call && op.kind != OpKind::Launch) return std::nullopt;
  const llvm::ArrayRef<Argument> arguments = site.function().argumentsOf(op);
  if (op.kind == OpKind::Launch)
    return arguments[StreamArgument].isDefault ? std::optional(Omission{size_t{StreamArgument}})
                                               : std::nullopt;
  const Target target = analyses.program().target(site);
  if (const Model* model = target.model; model && model->hasHostEffect()) {
    // These return before the device is done, and have no way to name a stream.
    if (model->stream == Model::absent && (model->effect == Effect::Fill || copiesWithinDevice(site, *model)))
      return Omission();
    if (!model->has(Attribute::Async)) return std::nullopt;
  }
  // A library's constructor or setter only keeps the stream.
  if (target.callee && target.callee->isMethod && !target.routine) return std::nullopt;
  for (const auto [index, argument] : llvm::enumerate(arguments))
    if (argument.isDefault && argument.className == symbolOf("CUstream_st") &&
        site.function().operand(op, index + 1).kind == OpKind::Constant &&
        (!target.routine || usesParameter(analyses, *target.routine, index)))
      return Omission{index};
  return std::nullopt;
}

/// The stream that the work belongs on.
struct Intent {
  /// The function that has it.
  const Routine* holder = nullptr;
  /// Its parameter; `none` for PyTorch's current stream.
  uint32_t parameter = none;
  /// The calls from there, innermost first.
  llvm::SmallVector<Site, 2> calls;
  bool isInLambda = false;

  bool operator==(const Intent&) const = default;
};

class IntentFinder {
public:
  explicit IntentFinder(Analyses& analyses)
      : analyses_(analyses), tensors_(analyses.get<TensorCode>()),
        ofCallers_([this](const Routine* routine) { return sharedByCallers(*routine); }) {}

  std::optional<Intent> at(Site work, size_t depth = 0) {
    const Routine& routine = *work.routine;
    // Lost code may order the work, or call the function without a stream.
    if (routine.function->hasLostCode || (depth != 0 && analyses_.get<LostCode>().liesBelow(routine)))
      return std::nullopt;
    const auto parameters =
        llvm::ArrayRef(routine.function->variables).take_front(routine.function->parameterCount);
    if (const auto* stream = llvm::find_if(parameters, std::mem_fn(&Variable::isStream));
        stream != parameters.end()) {
      const auto index = static_cast<uint32_t>(stream - parameters.begin());
      if (!stream->name || isChosenByStream(work, index) || ordersWorkItself(routine)) return std::nullopt;
      return Intent{.holder = &routine, .parameter = index};
    }
    if (depth > deepestCaller) return std::nullopt;
    std::optional<Intent> intent;
    if (const Site outer = siteOfLambda(routine)) {
      intent = at(outer, depth + 1);
      if (intent) intent->isInLambda = true;
    } else if (tensors_.tensorUse(routine)) {
      return Intent{.holder = &routine};
    } else {
      if (!analyses_.get<LostCode>().mayCall(routine)) intent = ofCallers_.of(&routine);
    }
    return intent && intent->parameter != none && ordersWorkItself(routine) ? std::nullopt : intent;
  }

private:
  std::optional<Intent> sharedByCallers(const Routine& routine) {
    std::optional<Intent> intent;
    for (const Site call : routine.callers) {
      // A helper that is also used without a stream may be meant for the default one.
      intent = at(call, 1);
      if (!intent || intent->calls.size() > deepestCaller) return std::nullopt;
      intent->calls.insert(intent->calls.begin(), call);
    }
    return intent;
  }

  /// As in `if (stream) k<<<g, b, 0, stream>>>(); else k<<<g, b>>>();`.
  bool isChosenByStream(Site work, uint32_t stream) {
    const Function& function = work.function();
    return llvm::any_of(
        analyses_.of<ControlFlow>(*work.routine).guardsOf(function.blockOf(work.op)),
        [&](ControlFlow::Guard guard) {
          const Op& tested =
              function
                  .ops[testedValue(function, function.operandsOf(function.terminator(guard.branch)).front())
                           .value];
          return variableOf(function, tested) == stream;
        });
  }

  /// It waits for the whole device or for the default stream, or makes or orders streams.
  [[nodiscard]] bool ordersWorkItself(const Routine& routine) const {
    bool orders = false;
    forEachOp(routine, [&](Site site, const Op& op) {
      const Model* model = analyses_.program().modelAt(site);
      if (!model) return;
      const bool namesStream = model->stream != Model::absent && model->stream + 1 < op.operandCount &&
                               routine.function->operand(op, model->stream + 1).kind != OpKind::Constant;
      orders |= model->effect == Effect::OrderStreams ||
                (model->effect == Effect::Synchronize && !namesStream) ||
                (model->effect == Effect::Allocate && model->family == Family::Stream);
    });
    return orders;
  }

  Analyses& analyses_;
  TensorCode& tensors_;
  Summaries<const Routine*, std::optional<Intent>> ofCallers_;
};

std::optional<Fix> passStream(const CheckContext& context, Site work, size_t position, const Intent& intent,
                              const std::string& stream) {
  const llvm::ArrayRef<Argument> arguments = work.function().argumentsOf(work.get());
  std::string added = ", " + stream;
  if (work.get().kind == OpKind::Launch && arguments[SharedArgument].isDefault) {
    added.insert(0, ", 0");
    --position;
  }
  const Location last = position == 0 ? Location() : argumentLocation(work, position - 1);
  if (last.file.empty() || work.function().callOf(work.get()).spelling ||
      (intent.parameter != none && !intent.calls.empty()))
    return std::nullopt;
  const llvm::StringRef source = context.sources.read(last.file).value_or("");
  // One macro may stand for several arguments.
  if (const llvm::StringRef rest = source.substr(last.end).ltrim();
      !rest.starts_with(">>") && !rest.starts_with(")"))
    return std::nullopt;
  // A lambda may not capture the parameter, and a helper's file may be built without PyTorch.
  Fix fix{.title = text("pass {0}", stream),
          .edits = {{.location = {last.file, last.end, last.end}, .replacement = added}},
          .certain =
              intent.parameter == none ? intent.holder->unit == work.routine->unit : !intent.isInLambda};
  if (intent.parameter == none && !source.contains(torchStreamHeader) &&
      !source.contains("ATen/cuda/CUDAContext")) {
    const size_t include = source.find("#include");
    const auto at = static_cast<uint32_t>(
        include < last.begin && !source.take_front(include).contains("#if") ? include : 0);
    fix.edits.insert(fix.edits.begin(), {.location = {last.file, at, at},
                                         .replacement = text("#include <{0}>\n", torchStreamHeader)});
  }
  return fix;
}

Finding describe(CheckContext& context, Site work, const Omission& omission, const Intent& intent) {
  const Routine& holder = *intent.holder;
  const bool isGiven = intent.parameter != none;
  const Location origin = isGiven ? holder.location(holder.function->variables[intent.parameter].name)
                                  : context.analyses.get<TensorCode>().tensorUse(holder).location();
  const std::string stream = isGiven ? sourceText(context, origin) : torchCurrentStream.str();
  const std::string name = calleeName(context, work);
  Finding finding =
      findingAt(work, Severity::Warning,
                text("{0}'{1}' goes to the default stream, so it is not ordered with the work on {2}",
                     work.get().kind == OpKind::Launch ? "the launch of " : "", name,
                     isGiven ? text("'{0}'", stream) : "PyTorch's current stream"),
                omission.argument ? text("pass {0}", stream) : text("call {0}Async with {1}", name, stream));
  addCallNotes(finding, context, intent.calls);
  addNote(finding, origin,
          isGiven ? text("'{0}' is given the stream here", holder.function->name)
                  : "the function works on a tensor here");
  if (omission.argument)
    if (std::optional<Fix> fix = passStream(context, work, *omission.argument, intent, stream))
      finding.fixes.push_back(std::move(*fix));
  return finding;
}

void run(CheckContext& context) {
  const Program& program = context.analyses.program();
  IntentFinder intents(context.analyses);
  for (const Routine* routine : program.reportedHostCode()) {
    forEachOp(*routine, [&](Site site, const Op&) {
      const std::optional<Omission> omission = omissionAt(context.analyses, site);
      if (const std::optional<Intent> intent = omission ? intents.at(site) : std::nullopt)
        context.report(describe(context, site, *omission, *intent));
    });
  }
}

const RegisterCheck registration({
    .name = "default-stream",
    .summary =
        "work goes to the default stream although the function has a stream, or works on PyTorch tensors",
    .page =
        R"(Work on the default stream is not ordered with a non-blocking stream, and is not captured into a CUDA graph. It can
read its inputs before they are written. PyTorch's side streams are non-blocking, so an extension must use the current
stream.

```cuda bad
__global__ void clear(float* values) { values[threadIdx.x] = 0; }

cudaError_t reset(float* values, cudaStream_t stream) {
  clear<<<1, 256>>>(values);
  return cudaGetLastError();
}
```

```cuda good
__global__ void clear(float* values) { values[threadIdx.x] = 0; }

cudaError_t reset(float* values, cudaStream_t stream) {
  clear<<<1, 256, 0, stream>>>(values);
  return cudaGetLastError();
}
```

It reports a launch, or a call whose stream argument is left to its default, such as `cudaMemcpyAsync` or a CUB
algorithm; and `cudaMemset` and device-to-device `cudaMemcpy`, which do not wait. The stream or the tensor may belong to
the function around a lambda, or to every caller of a helper. The fix passes the stream.

It stays quiet for:

- a stream that is written out, even `0`, and a branch that is chosen by testing the stream;
- a function with a stream that also waits for the whole device, or makes one stream wait for another.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy
