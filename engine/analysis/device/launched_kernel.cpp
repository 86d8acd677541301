#include "engine/analysis/device/launched_kernel.h"

#include "engine/toolchain/limits.h"

namespace cuda_tidy::device {
namespace {

using enum Predicate;

constexpr int mostVisits = 200;

} // namespace

LaunchedKernel::LaunchedKernel(Analyses& analyses, const host::Launch& launch)
    : launch(launch), trace(analyses.get<Traces>().of(analyses.program().asDeviceSees(launch.definition))),
      terms(launch.values->terms),
      rewriter_(trace.terms, terms, [this](TermId inKernel) { return replace(inKernel); }) {}

TermId LaunchedKernel::indexOf(BuiltinVariable variable, size_t axis) {
  const TermId size = (variable == BuiltinVariable::ThreadIdx ? launch.block : launch.grid)[axis];
  return terms.constantOf(size) == 1 ? terms.constant(0, unsignedType) : terms.builtin(variable, axis);
}

TermId LaunchedKernel::iterationOf(int64_t loop) {
  return terms.make({.kind = TermKind::Iteration, .type = indexType, .number = loop});
}

std::optional<TermId> LaunchedKernel::replace(TermId inKernel) {
  const Term old = trace.terms[inKernel];
  switch (old.kind) {
  case TermKind::Input: {
    const size_t index = llvm::find(trace.parameters, inKernel) - trace.parameters.begin();
    if (index >= launch.arguments.size() || launch.arguments[index] == undefined)
      return terms.unknown(old.type);
    return old.isInteger() ? terms.convert(launch.arguments[index], old.type) : launch.arguments[index];
  }
  case TermKind::Builtin: {
    const auto variable = static_cast<BuiltinVariable>(old.number / 3);
    if (variable == BuiltinVariable::BlockDim) return launch.block[old.number % 3];
    return variable == BuiltinVariable::GridDim ? launch.grid[old.number % 3]
                                                : indexOf(variable, old.number % 3);
  }
  case TermKind::Rank: {
    TermId rank = indexOf(BuiltinVariable::ThreadIdx, 2);
    for (const size_t axis : {1, 0})
      rank = terms.binary(Operator::Add,
                          terms.binary(Operator::Multiply, rank, launch.block[axis], unsignedType),
                          indexOf(BuiltinVariable::ThreadIdx, axis), unsignedType);
    return rank;
  }
  case TermKind::Load: return loaded(old);
  case TermKind::Carried: return carried(inKernel);
  case TermKind::Final:
    if (old.type != pointerType) return std::nullopt;
    return terms.offset(term(trace.baseOf(inKernel)), terms.unknown(indexType));
  // These only have to stay apart.
  case TermKind::Object:
  case TermKind::Variable:
    return terms.make({.kind = TermKind::Variable, .type = pointerType, .number = inKernel});
  default: return std::nullopt;
  }
}

bool LaunchedKernel::isObjectParameter(TermId base) const {
  const size_t index = llvm::find(trace.parameters, base) - trace.parameters.begin();
  return launch.kernel &&
         llvm::StringRef(launch.kernel->typeLetters).substr(index + 1).starts_with(ObjectLetter);
}

/// The host knows the members of an object that is passed by value, and the pointers that it has copied to
/// the device.
TermId LaunchedKernel::loaded(const Term& load) {
  const auto [base, member] = trace.placeKeyOf(load.a);
  const bool isPassed = isObjectParameter(base);
  const bool isFromHost =
      trace.terms[base].kind == TermKind::Input || trace.terms[base].kind == TermKind::Load;
  if (!isFromHost || load.type.kind == ScalarType::Other || (!isPassed && load.type != pointerType) ||
      trace.writtenPlaces.contains({base, member}) || trace.writtenPlaces.contains({base, 0}))
    return terms.unknown(load.type);
  const TermId address = term(load.a);
  const TermId value = launch.values->memory.loadAt(launch.time, address, load.type, launch.reach);
  if (value == undefined) return terms.unknown(load.type);
  return load.isInteger() ? terms.convert(value, load.type) : value;
}

bool LaunchedKernel::changesInLoop(TermId value, int64_t loop, int& visits) const {
  const Term term = trace.terms[value];
  if (value == undefined || (term.kind == TermKind::Carried && term.number < loop)) return false;
  if (term.kind == TermKind::Carried || ++visits > mostVisits) return true;
  const auto changes = [&](TermId part) { return changesInLoop(part, loop, visits); };
  return changes(term.a) || changes(term.b) ||
         (term.kind == TermKind::Select &&
          llvm::any_of(trace.terms.predicates.testsOf(Predicate(term.number)), changes));
}

std::optional<TermId> LaunchedKernel::strideOf(TermId carried, TermId next) {
  if (next == carried) return terms.constant(0);
  const Term step = trace.terms[next];
  if (step.kind == TermKind::Convert) return strideOf(carried, step.a);
  const bool subtracts = step.kind == TermKind::Binary && step.operation == Operator::Subtract;
  if (step.kind != TermKind::Offset && !subtracts &&
      (step.kind != TermKind::Binary || step.operation != Operator::Add))
    return std::nullopt;
  for (const auto& [rest, amount] : {std::pair(step.a, step.b), std::pair(step.b, step.a)}) {
    int visits = 0;
    if (changesInLoop(amount, trace.terms[carried].number, visits) || (subtracts && amount == step.a))
      continue;
    if (const std::optional<TermId> inner = strideOf(carried, rest))
      return terms.binary(subtracts ? Operator::Subtract : Operator::Add, *inner,
                          terms.convert(term(amount), indexType), indexType);
  }
  return std::nullopt;
}

TermId LaunchedKernel::carried(TermId inKernel) {
  const Term old = trace.terms[inKernel];
  const TermId first = term(old.a);
  const TermId iteration = iterationOf(old.number);
  const std::optional<TermId> stride = strideOf(inKernel, old.b);
  if (!stride && old.type != pointerType)
    return terms.select(terms.isNonzero(iteration), terms.unknown(old.type), first);
  const TermId moved =
      terms.binary(Operator::Multiply, iteration, stride ? *stride : terms.unknown(indexType), indexType);
  if (old.type == pointerType)
    return terms.offset(first,
                        stride ? moved : terms.select(terms.isNonzero(iteration), moved, terms.constant(0)));
  const TermId exact = terms.binary(Operator::Add, terms.convert(first, indexType), moved, indexType);
  const Range range = rangeOfType(old.type);
  const Predicate wraps = terms.predicates.either(terms.isLess(exact, terms.constant(range.low)),
                                                  terms.isLess(terms.constant(range.high), exact));
  staysInRange_[old.number].push_back(
      terms.predicates.negation(terms.predicates.both(terms.isNonzero(iteration), wraps)));
  return terms.convert(exact, old.type);
}

/// A test of order that holds after the first iteration and after the one before holds after all those
/// between.
Predicate LaunchedKernel::isIterationReached(uint32_t loop) {
  Predicates& predicates = terms.predicates;
  const TermId iteration = iterationOf(loop);
  const Predicate isLater = terms.isNonzero(iteration);
  if (!trace.loops[loop].isExact) return predicates.negation(isLater);
  const Predicate repeats = condition(trace.loops[loop].repeats);
  const bool isOrdered = llvm::all_of(predicates.testsOf(repeats), [&](TermId test) {
    return test == iteration || terms[test].operation == Operator::Less ||
           !terms.mentions(terms.isNonzero(test), iteration);
  });
  const Predicate afterFirst = substitution(terms, iteration, terms.constant(0)).condition(repeats);
  const Predicate afterLast =
      isOrdered ? substitution(terms, iteration,
                               terms.binary(Operator::Add, iteration, terms.constant(-1), indexType))
                      .condition(repeats)
                : terms.isLess(iteration, terms.constant(2));
  return predicates.choose(isLater, predicates.both(afterFirst, afterLast), Always);
}

Question LaunchedKernel::questionAbout(const Event& event) {
  Question question{
      .conditions = {launch.reach, event.followsLoopWithReturn ? Never : condition(event.reach)}};
  const LaunchLimits limits = widestLaunchLimits();
  const auto requireAtMost = [&](TermId value, int64_t most) {
    question.conditions.push_back(terms.predicates.negation(terms.isLess(terms.constant(most), value)));
  };
  TermId threads = terms.constant(1);
  for (size_t axis = 0; axis < 3; ++axis) {
    question.conditions.push_back(terms.isLess(indexOf(BuiltinVariable::BlockIdx, axis), launch.grid[axis]));
    question.conditions.push_back(
        terms.isLess(indexOf(BuiltinVariable::ThreadIdx, axis), launch.block[axis]));
    requireAtMost(launch.grid[axis], limits.grid[axis]);
    threads =
        terms.binary(Operator::Multiply, threads, terms.convert(launch.block[axis], indexType), indexType);
  }
  requireAtMost(threads, limits.threadsPerBlock);
  const llvm::SmallVector<uint32_t> loops = trace.loopsAround(event);
  for (const uint32_t loop : loops) question.conditions.push_back(isIterationReached(loop));
  for (const uint32_t loop : loops) question.conditions.append(staysInRange_.lookup(loop));
  llvm::erase(question.conditions, Always);
  return question;
}

llvm::SmallVector<Alternative, 2> LaunchedKernel::hostPointersOf(const Event& access) {
  llvm::SmallVector<Alternative, 2> pointers;
  if (trace.terms[access.address].has(PointsToObject | PointsToShared)) return pointers;
  for (const auto [address, threads] : trace.terms.alternatives(access.address, access.reach)) {
    if (isObjectParameter(trace.baseOf(address))) continue;
    if (const Predicate when = terms.predicates.both(launch.reach, condition(threads)); when != Never)
      pointers.push_back({term(address), when});
  }
  return pointers;
}

std::optional<Extent> LaunchedKernel::extentOf(const Event& access) {
  const TermId base = trace.baseOf(access.address);
  const Term root = trace.terms[base];
  if (access.bytes == 0 || isObjectParameter(base)) return std::nullopt;
  if (root.kind != TermKind::Variable && root.kind != TermKind::Object) {
    host::Objects& objects = launch.values->objects;
    const TermId address = objects.onlyTarget(term(access.address), launch.reach);
    const std::optional<host::Placement> place = objects.placementOf(address, launch.reach, launch.time);
    if (!place) return std::nullopt;
    return Extent{
        .offset = place->offset, .bytes = place->bytes, .memory = objects.describe(address, launch.reach)};
  }
  const TracedVariable& variable =
      root.kind == TermKind::Object ? trace.localArrays.at(base)
                                    : (root.has(PointsToShared) ? trace.shared : trace.globals)[root.number];
  bool isExact = true;
  Extent extent{.offset = terms.bytesFromRoot(term(access.address), isExact),
                .bytes = terms.constant(variable.bytes),
                .variable = &variable};
  if (variable.bytes == 0) extent.bytes = root.has(PointsToShared) ? launch.sharedBytes : undefined;
  return isExact && extent.bytes != undefined ? std::optional(extent) : std::nullopt;
}

} // namespace cuda_tidy::device
