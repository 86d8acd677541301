#include "engine/analysis/device/launched_kernel.h"

#include "engine/analysis/core/ranges.h"
#include "engine/toolchain/limits.h"

namespace cuda_tidy::device {
namespace {

using enum Predicate;

constexpr int mostVisits = 200;
constexpr size_t workPerQuestion = 100'000;

} // namespace

LaunchedKernel::LaunchedKernel(Analyses& analyses, const host::Launch& launch)
    : LaunchedKernel(analyses.get<Traces>().of(analyses.program().asDeviceSees(launch.definition)), launch) {}

LaunchedKernel::LaunchedKernel(Trace& trace, const host::Launch& launch)
    : launch(launch), trace(trace), terms(launch.values->terms),
      rewriter_(trace.terms, terms, [this](TermId inKernel) { return replace(inKernel); }) {}

TermId LaunchedKernel::indexOf(BuiltinVariable variable, size_t axis) {
  const TermId size = (variable == BuiltinVariable::ThreadIdx ? launch.block : launch.grid)[axis];
  return terms.constantOf(size) == 1 || !hasLaunch() ? terms.constant(0, unsignedType)
                                                     : terms.builtin(variable, axis);
}

TermId LaunchedKernel::sizeAlong(TermId index) const {
  const int64_t number = terms[index].number;
  return (static_cast<BuiltinVariable>(number / 3) == BuiltinVariable::ThreadIdx ? launch.block
                                                                                 : launch.grid)[number % 3];
}

Rewriter LaunchedKernel::otherThread(bool isInSameBlock) {
  return substitution(terms, [this, isInSameBlock](TermId variable) {
    Term other = terms[variable];
    if (other.kind != TermKind::Builtin ||
        (isInSameBlock && static_cast<BuiltinVariable>(other.number / 3) == BuiltinVariable::BlockIdx))
      return variable;
    other.a = variable;
    return terms.make(other);
  });
}

TermId LaunchedKernel::iterationOf(int64_t loop) {
  return terms.convert(terms.make({.kind = TermKind::Iteration, .type = unsignedType, .number = loop}),
                       indexType);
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
  case TermKind::Binary: return maskedData(old);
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

/// Data is unknown. But a mask says which values the code expects of it.
std::optional<TermId> LaunchedKernel::maskedData(const Term& masked) {
  const int64_t mask = trace.terms.constantOf(masked.b).value_or(0);
  if (!masked.is(Operator::And) || mask <= 0 || mask > UINT16_MAX) return std::nullopt;
  Term data = trace.terms[trace.terms.unconverted(masked.a)];
  int64_t shift = 0;
  if (data.is(Operator::ShiftRight)) {
    shift = trace.terms.constantOf(data.b).value_or(64);
    data = trace.terms[trace.terms.unconverted(data.a)];
  }
  if (data.kind != TermKind::Load || isObjectParameter(trace.baseOf(data.a)) ||
      std::bit_width<uint64_t>(mask) + shift > data.type.bits)
    return std::nullopt;
  // Its bounds are the mask's, and it is no size of the host's.
  const TermId bits =
      terms.make({.kind = TermKind::Iteration, .type = unsignedType, .number = -int64_t{masked.a}});
  return terms.binary(Operator::And, terms.convert(bits, masked.type), term(masked.b), masked.type);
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
  const TermId iteration = terms.unconverted(iterationOf(loop));
  const Predicate isLater = terms.isNonzero(iteration);
  if (!trace.loops[loop].isExact) return predicates.negation(isLater);
  const Predicate repeats = condition(trace.loops[loop].repeats);
  const bool isOrdered = llvm::all_of(predicates.testsOf(repeats), [&](TermId test) {
    return test == iteration || terms[test].operation == Operator::Less || !terms.contains(test, iteration);
  });
  const Predicate afterFirst = substitution(terms, iteration, terms.constant(0)).condition(repeats);
  const Predicate afterLast =
      isOrdered ? substitution(terms, iteration,
                               terms.binary(Operator::Add, iteration, terms.constant(-1), indexType))
                      .condition(repeats)
                : terms.isLess(iteration, terms.constant(2));
  return predicates.choose(isLater, predicates.both(afterFirst, afterLast), Always);
}

llvm::SmallVector<Predicate, 8> LaunchedKernel::conditionsFor(const Event& event) {
  // No earlier result rests on the predicates' caches.
  if (!terms.predicates.isExhausted() && terms.predicates.work() > workPerQuestion)
    terms.predicates.allow(2 * workPerQuestion);
  llvm::SmallVector<Predicate, 8> conditions{event.followsLoopWithReturn ? Never : condition(event.reach)};
  for (size_t axis = 0; axis < 3 && hasLaunch(); ++axis) {
    conditions.push_back(terms.isLess(indexOf(BuiltinVariable::BlockIdx, axis), launch.grid[axis]));
    conditions.push_back(terms.isLess(indexOf(BuiltinVariable::ThreadIdx, axis), launch.block[axis]));
  }
  const llvm::SmallVector<uint32_t> loops = trace.loopsAround(event);
  for (const uint32_t loop : loops) conditions.push_back(isIterationReached(loop));
  for (const uint32_t loop : loops) conditions.append(staysInRange_.lookup(loop));
  llvm::erase(conditions, Always);
  return conditions;
}

std::optional<Witness> LaunchedKernel::findWitness(const Event& event, Question question,
                                                   bool ignoresLimits) {
  question.conditions.append(conditionsFor(event));
  // Any launch has a first block and a first thread, whatever its shape is made of.
  for (size_t axis = 0; axis < 3 && hasLaunch(); ++axis) {
    for (const BuiltinVariable variable : {BuiltinVariable::BlockIdx, BuiltinVariable::ThreadIdx}) {
      const TermId index = indexOf(variable, axis);
      if (terms.constantOf(index) || !terms[sizeAlong(index)].has(HasUnknown | HasExternal)) continue;
      const Predicate exists = terms.isLess(index, sizeAlong(index));
      std::ranges::replace(question.conditions, exists,
                           terms.predicates.choose(terms.isNonzero(index), exists, Always));
    }
  }
  const LaunchLimits limits = widestLaunchLimits();
  const auto requireAtMost = [&](TermId value, int64_t most) {
    if (!terms[value].has(HasUnknown | HasExternal) && !ignoresLimits)
      question.conditions.push_back(terms.isLess(value, terms.constant(most + 1)));
  };
  for (size_t axis = 0; axis < 3; ++axis) requireAtMost(launch.grid[axis], limits.grid[axis]);
  requireAtMost(productOf(terms, launch.block), limits.threadsPerBlock);
  return launch.findWitness(std::move(question));
}

Range LaunchedKernel::rangeAt(const Event& event, TermId value) {
  const LaunchLimits limits = widestLaunchLimits();
  Predicate known = terms.predicates.both(launch.reach, condition(event.reach));
  for (const TermId index : terms.variablesIn(value)) {
    const Term variable = terms[index];
    if (variable.kind != TermKind::Builtin) continue;
    const int64_t most = (variable.number < 3 ? limits.block : limits.grid)[variable.number % 3];
    known = terms.predicates.both(
        known, terms.isLess(index, terms.constant(std::min(most, launch.rangeOf(sizeAlong(index)).high))));
  }
  return known == Never ? Range{0, 0} : rangeOf(terms, value, known);
}

TermId productOf(Terms& terms, llvm::ArrayRef<TermId> factors) {
  TermId product = terms.constant(1);
  for (const TermId factor : factors)
    product = terms.binary(Operator::Multiply, product, terms.convert(factor, indexType), indexType);
  return product;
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
