#include "engine/analysis/device/block_run.h"

#include "engine/ir/arithmetic.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::device {
namespace {

constexpr size_t mostWork = 600'000;
constexpr int deepestTerm = 400;
constexpr int64_t largeInput = 1024;

// An address is a variable, a hash of the members that lead into it, and an offset. Facts hold no members'
// offsets, so two addresses are equal only if they take the same members.
constexpr int variableShift = 54;
constexpr int memberShift = 28;
constexpr uint64_t memberMask = (1 << 18) - 1;

/// The finaliser of SplitMix64, which gives the same numbers in every run.
uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t bits = (a * 0x9e3779b97f4a7c15) + b + 1;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Applies `operation`, which returns nothing where it is undefined, to each thread's operands.
template <class Operation> Lanes combine(const Lanes& left, const Lanes& right, Operation operation) {
  if (left.empty() || right.empty()) return {};
  Lanes result(std::max(left.size(), right.size()));
  for (size_t rank = 0; rank < result.size(); ++rank) {
    const std::optional<int64_t> value = operation(laneOf(left, rank), laneOf(right, rank));
    if (!value) return {};
    result[rank] = *value;
  }
  if (llvm::all_equal(result)) result.resize(1);
  return result;
}

} // namespace

size_t firstOf(const Threads& threads) {
  size_t rank = 0;
  while (rank < mostThreads && !threads[rank]) ++rank;
  return rank;
}

BlockRun::BlockRun(Kernel& kernel, BlockShape shape, Scenario scenario)
    : shape(shape), everyone(~Threads() >> (mostThreads - shape.threads())), kernel_(kernel),
      terms_(kernel.trace.terms), scenario_(scenario) {}

BlockRun::Place BlockRun::placeOf(int64_t address) {
  return {.variable = static_cast<size_t>((address >> variableShift) - 1),
          .offset = address & ((int64_t{1} << memberShift) - 1)};
}

void BlockRun::favour(Predicate goal) {
  assumptions.clear();
  while (!Predicates::isConstant(goal)) {
    const Predicates::Node node = terms_.predicates[goal];
    const Dependence& test = kernel_.uniformity.of(node.test);
    const bool isNatural = test.spread == Spread::Unknown || outcomeOf(node.test, {}).possibly.any();
    const bool holds = (isNatural ? node.ifTrue : node.ifFalse) != Predicate::Never ? isNatural : !isNatural;
    if (test.spread == Spread::Uniform && test.loops == 0 && test.inputs != 0 &&
        (test.inputs & scenario_.inputs) == 0)
      assumptions.push_back({.test = node.test, .holds = holds, .isForced = holds != isNatural});
    goal = holds ? node.ifTrue : node.ifFalse;
  }
}

const Lanes& BlockRun::valueOf(TermId term, const Iterations& iterations) {
  static const Lanes unknown;
  const Dependence& dependence = kernel_.uniformity.of(term);
  if (term == 0 || dependence.spread == Spread::Unknown) return unknown;
  uint64_t key = term;
  for (const auto& [loop, count] : iterations)
    if (count != 0 && (dependence.loops & bitOf(loop)) != 0) key = mix(mix(key, loop), count);
  if (const auto known = values_.find(key); known != values_.end()) return known->second;
  if (work_ > mostWork || depth_ > deepestTerm) return unknown;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  Lanes value = compute(term, iterations);
  work_ += value.size() + 8;
  return values_[key] = std::move(value);
}

Lanes BlockRun::compute(TermId id, const Iterations& iterations) {
  const Term term = terms_[id];
  const auto apply = [&](auto operation) {
    const Lanes& left = valueOf(term.a, iterations);
    return combine(left, term.b != 0 ? valueOf(term.b, iterations) : left, operation);
  };
  switch (term.kind) {
  case TermKind::Constant: return {term.number};
  case TermKind::Builtin: return builtin(term.number);
  case TermKind::Rank: {
    const auto ranks = llvm::seq<int64_t>(static_cast<int64_t>(shape.threads()));
    return {ranks.begin(), ranks.end()};
  }
  case TermKind::Variable:
    if (term.has(PointsToShared))
      return {static_cast<int64_t>(static_cast<uint64_t>(term.number + 1) << variableShift)};
    [[fallthrough]];
  case TermKind::External:
  case TermKind::Input:
  case TermKind::Final: return {inputValue(id, id)};
  case TermKind::Ticket:
  case TermKind::Load:
  case TermKind::Derived: return arbitrary(id, iterations);
  case TermKind::Binary:
    return apply([&, type = terms_[term.a].type](int64_t left, int64_t right) {
      return fold(term.operation, left, right, isComparison(term.operation) ? type : term.type);
    });
  case TermKind::Not: return apply([](int64_t value, int64_t) { return value == 0 ? 1 : 0; });
  case TermKind::Convert: return apply([&](int64_t value, int64_t) { return wrap(value, term.type); });
  case TermKind::Vote: return vote(term, iterations);
  case TermKind::Select: return choice(term, iterations);
  case TermKind::Carried: return carried(term, iterations);

  case TermKind::Member: {
    const uint64_t step = static_cast<Symbol>(term.number) == elementsMember ? 0 : term.number & memberMask;
    return apply(
        [&](uint64_t address, int64_t) { return static_cast<int64_t>(address + (step << memberShift)); });
  }
  case TermKind::Offset:
    return apply([](uint64_t address, uint64_t bytes) { return static_cast<int64_t>(address + bytes); });
  default: return {};
  }
}

Lanes BlockRun::builtin(int64_t number) const {
  const size_t axis = number % 3;
  switch (static_cast<BuiltinVariable>(number / 3)) {
  case BuiltinVariable::BlockDim: return {shape.size[axis]};
  case BuiltinVariable::BlockIdx: return {scenario_.blockIndex};
  case BuiltinVariable::GridDim: return {scenario_.blockIndex + 2};
  case BuiltinVariable::ThreadIdx: break;
  }
  Lanes indexes(shape.size[axis] == 1 ? 1 : shape.threads());
  for (const auto [rank, index] : llvm::enumerate(indexes)) index = shape.indexOf(rank)[axis];
  return indexes;
}

int64_t BlockRun::inputValue(TermId id, uint64_t identity) const {
  const ScalarType type = terms_[id].type;
  const uint64_t hash = mix(identity, scenario_.seed);
  if (type.kind == ScalarType::Pointer) return static_cast<int64_t>(((hash & 0xffff) + 1) << 32);
  if ((kernel_.uniformity.of(id).inputs & scenario_.inputs) == 0) return wrap(largeInput, type);
  return wrap(scenario_.value * (scenario_.seed == 0 ? 1 : static_cast<int64_t>(hash % 4)), type);
}

/// Equal operands give equal results, and nothing else is known.
Lanes BlockRun::arbitrary(TermId id, const Iterations& iterations) {
  const Term term = terms_[id];
  const bool isUniform = kernel_.uniformity.of(id).spread == Spread::Uniform;
  const uint64_t function = term.kind == TermKind::Load ? 0 : term.number;
  const Lanes own = term.kind == TermKind::Ticket ? builtin(0) : Lanes();
  const Lanes& left = own.empty() ? valueOf(term.a, iterations) : own;
  return combine(left, term.b != 0 ? valueOf(term.b, iterations) : left, [&](int64_t a, int64_t b) {
    const uint64_t hash = mix(mix(function, a), b);
    if (isUniform || term.type.kind == ScalarType::Pointer) return inputValue(id, hash);
    if (term.type.kind == ScalarType::Other) return static_cast<int64_t>(hash);
    if (scenario_.hasSmallData || term.type.bits == 1) return static_cast<int64_t>(hash & 1);
    // Zero, a few small numbers of either sign, and some large ones.
    return wrap((static_cast<int64_t>(hash % 8) - 2) * ((hash & 0x300) == 0 ? largeInput : 1), term.type);
  });
}

Lanes BlockRun::choice(const Term& term, const Iterations& iterations) {
  const Outcome condition = threadsIn(Predicate(term.number), iterations);
  if (condition.surely != condition.possibly) return {};
  if (condition.surely.none() || condition.surely == everyone)
    return valueOf(condition.surely.none() ? term.b : term.a, iterations);
  const Lanes& ifTrue = valueOf(term.a, iterations);
  const Lanes& ifFalse = valueOf(term.b, iterations);
  Lanes result(ifTrue.empty() || ifFalse.empty() ? 0 : shape.threads());
  for (const auto [rank, value] : llvm::enumerate(result))
    value = laneOf(condition.surely[rank] ? ifTrue : ifFalse, rank);
  return result;
}

Lanes BlockRun::vote(const Term& term, const Iterations& iterations) {
  Lanes result = valueOf(term.a, iterations);
  for (size_t first = 0; first < result.size(); first += warpSize) {
    const auto warp = llvm::MutableArrayRef(result).slice(first, std::min(warpSize, result.size() - first));
    const size_t against = llvm::count(warp, 0);
    std::ranges::fill(warp, (term.number == 0 ? against != warp.size() : against == 0) ? 1 : 0);
  }
  return result;
}

Lanes BlockRun::carried(const Term& term, const Iterations& iterations) {
  const auto* own = llvm::find_if(iterations, [&](const auto& each) { return each.first == term.number; });
  if (own == iterations.end() || own->second == 0) return valueOf(term.a, iterations);
  if (!kernel_.trace.loops[term.number].isExact) return {};
  Iterations before(iterations.begin(), own + 1);
  --before.back().second;
  return valueOf(term.b, before);
}

Outcome BlockRun::outcomeOf(TermId test, const Iterations& iterations) {
  const auto* assumed = std::ranges::find(assumptions, test, &Assumption::test);
  if (assumed != assumptions.end()) return assumed->holds ? Outcome{everyone, everyone} : Outcome();
  const Lanes& value = valueOf(test, iterations);
  if (value.empty()) return {.possibly = everyone};
  Threads holding = value.size() == 1 && value.front() != 0 ? everyone : Threads();
  for (const auto [rank, each] : llvm::enumerate(value))
    if (each != 0) holding.set(rank);
  work_ += value.size();
  return {.surely = holding, .possibly = holding};
}

Outcome BlockRun::threadsIn(Predicate predicate, const Iterations& iterations) {
  llvm::SmallDenseMap<Predicate, Outcome> seen;
  return walk(predicate, iterations, seen);
}

Outcome BlockRun::walk(Predicate predicate, const Iterations& iterations,
                       llvm::SmallDenseMap<Predicate, Outcome>& seen) {
  if (Predicates::isConstant(predicate))
    return predicate == Predicate::Always ? Outcome{everyone, everyone} : Outcome();
  if (const auto known = seen.find(predicate); known != seen.end()) return known->second;
  if (work_ > mostWork) return {.possibly = everyone};
  const Predicates::Node node = terms_.predicates[predicate];
  const Outcome test = outcomeOf(node.test, iterations);
  const Outcome high = test.possibly.any() ? walk(node.ifTrue, iterations, seen) : Outcome();
  const Outcome low = test.surely != everyone ? walk(node.ifFalse, iterations, seen) : Outcome();
  return seen[predicate] = {.surely = (test.surely & high.surely) | (~test.possibly & low.surely) |
                                      (high.surely & low.surely),
                            .possibly = (test.possibly & high.possibly) | (~test.surely & low.possibly)};
}

Threads BlockRun::survivors(const Iterations& iterations) {
  Threads active = everyone;
  Iterations earlier;
  for (const auto& [loop, count] : iterations)
    for (earlier.emplace_back(loop, 0); earlier.back().second < count; ++earlier.back().second)
      active &= threadsIn(kernel_.trace.loops[loop].repeats, earlier).surely;
  return active;
}

} // namespace cuda_tidy::device
