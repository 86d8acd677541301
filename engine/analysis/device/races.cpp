#include "engine/analysis/device/races.h"

#include "engine/analysis/core/polynomial.h"
#include "engine/analysis/device/unordered_pairs.h"

#include <map>

namespace cuda_tidy::device {
namespace {

constexpr uint32_t longestFollowedLoop = 80;
constexpr size_t mostMoments = 8;
constexpr size_t mostComparisons = 300'000;
constexpr int64_t mostDynamicBytes = 1 << 20;

/// An address and a thread.
using Touch = std::pair<int64_t, uint32_t>;

/// The places that a block touches at one access, at one moment.
struct Footprint {
  /// Sorted.
  std::vector<Touch> touches;
  llvm::SmallVector<Assumption> assumptions;
  bool leavesBounds = false;
};

/// Looks for threads that meet, in a block of one shape.
class RaceFinder {
public:
  RaceFinder(Kernel& kernel, BlockShape shape)
      : kernel_(kernel), trace_(kernel.trace), run_(kernel, shape, scenarioFor(kernel, shape)) {}

  [[nodiscard]] bool staysInBounds() {
    return llvm::none_of(trace_.events, [&](const Event& event) {
      return event.isAccess() && footprint(event, {}).leavesBounds;
    });
  }

  /// Whether some thread makes the access in the first iteration of each loop.
  bool happensAtOnce(const Event& access) {
    run_.favour(access.reach);
    return run_.threadsIn(access.reach, {}).surely.any();
  }

  std::optional<Race> check(const UnorderedPair& pair) {
    const Event& first = trace_.events[pair.first];
    const Event& second = trace_.events[pair.second];
    if (std::optional<Race> race = scatterAfterClearing(pair)) return race;
    if (first.kind == second.kind && !mayStoreDifferentValues(pair)) return std::nullopt;
    // Data that picks both places may well keep them apart.
    if (kernel_.uniformity.of(first.address).hasData && kernel_.uniformity.of(second.address).hasData &&
        first.address != second.address)
      return std::nullopt;
    // Peeking at a place before updating it atomically, or polling it, is done on purpose.
    const bool peeks = first.kind == EventKind::Read && second.kind == EventKind::Atomic;
    const bool polls =
        first.kind == EventKind::Atomic && second.kind == EventKind::Read && pair.repeated != none;
    if ((peeks || polls) && first.address == second.address) return std::nullopt;
    if (pair.passesWarpCall && !run_.shape.isKnown) return std::nullopt;
    for (const Iterations& before : firstMoments(pair))
      for (const Iterations& after : secondMoments(pair, before))
        if (std::optional<Race> race = compare(pair, footprint(first, before), footprint(second, after)))
          return race;
    return std::nullopt;
  }

  [[nodiscard]] bool isOverBudget() const { return comparisons_ > mostComparisons; }

private:
  /// Threads that all store one value do no harm.
  bool mayStoreDifferentValues(const UnorderedPair& pair) {
    const Event& first = trace_.events[pair.first];
    const Event& second = trace_.events[pair.second];
    const Dependence& place = kernel_.uniformity.of(second.address);
    // Any winner may do where data decides who writes. A guessed block may be too large.
    if (first.value == undefined || second.value == undefined || place.hasData ||
        kernel_.uniformity.of(second.reach).hasData ||
        (!run_.shape.isKnown && place.spread != Spread::Uniform) || place.inputs != 0)
      return false;
    if (pair.first != pair.second)
      return first.value != second.value && trace_.terms.constantOf(first.value) &&
             !trace_.terms.constantOf(second.value);
    return pair.repeated == none && pair.left.empty() &&
           kernel_.uniformity.of(first.value).spread == Spread::Varying;
  }

  /// A vote brings the lanes together, but does not order their accesses.
  [[nodiscard]] bool passesWarpBarrier(const UnorderedPair& pair) const {
    return pair.passesWarpCall &&
           (pair.second < pair.first || std::any_of(
                                            &trace_.events[pair.first], &trace_.events[pair.second],
                                            [](const Event& each) {
                                              return each.kind == EventKind::WarpCall &&
                                                     effectOf(each.model) != Effect::VoteAny &&
                                                     effectOf(each.model) != Effect::VoteAll;
                                            }));
  }

  /// Threads clear a table together, and then update whichever entry they compute from their data.
  std::optional<Race> scatterAfterClearing(const UnorderedPair& pair) {
    const Event& first = trace_.events[pair.first];
    const Event& second = trace_.events[pair.second];
    const Terms& terms = trace_.terms;
    const uint32_t variable = sharedVariableOf(terms, first.address);
    const Term entry = terms[second.address];
    if (first.kind != EventKind::Write || second.kind == EventKind::Read || passesWarpBarrier(pair) ||
        pair.repeated != none || variable == none || terms[first.value].has(HasInput | HasUnknown) ||
        first.value == undefined || entry.kind != TermKind::Offset ||
        entry.a != terms.arrayOf(first.address) ||
        kernel_.uniformity.of(second.address).spread != Spread::Unknown || !isComputedIndex(terms, entry.b))
      return std::nullopt;
    const std::vector<Touch>& cleared = footprint(first, {}).touches;
    if (cleared.size() < 2 || cleared.front().first == cleared.back().first) return std::nullopt;
    return Race{.first = &first,
                .second = &second,
                .firstThread = run_.shape.nameOf(cleared[1].second),
                .secondThread = "another thread",
                .variable = &trace_.shared[variable]};
  }

  /// Whether the offset is one number that comes of floating-point arithmetic, with no part that is the
  /// thread's own.
  static bool isComputedIndex(const Terms& terms, TermId offset) {
    const std::optional<Polynomial> parts = polynomialOf(terms, offset);
    if (!parts || parts->size() != 1 || parts->begin()->first.size() != 1) return false;
    Term index = terms[parts->begin()->first.front()];
    while (index.kind == TermKind::Select || index.kind == TermKind::Convert)
      index = terms[terms.constantOf(index.a) ? index.b : index.a];
    return index.kind == TermKind::Derived && terms[index.a].type.kind == ScalarType::Other;
  }

  /// Inputs that lay out shared memory are as a rule about the size of the block.
  static Scenario scenarioFor(const Kernel& kernel, const BlockShape& shape) {
    Scenario scenario{.value = static_cast<int64_t>(shape.threads()), .hasSmallData = true};
    for (const Event& event : kernel.trace.events)
      scenario.inputs |= kernel.uniformity.of(event.address).inputs;
    return scenario;
  }

  [[nodiscard]] bool hasBarrier(uint32_t loop) const {
    const TracedLoop& range = trace_.loops[loop];
    return std::any_of(&trace_.events[range.begin], &trace_.events[range.end], [](const Event& event) {
      return separates(event) || event.kind == EventKind::WarpCall;
    });
  }

  /// The iteration of `loop` that no thread goes on from.
  std::optional<uint32_t> lastIteration(Iterations iterations, uint32_t loop) {
    for (iterations.emplace_back(loop, 0); iterations.back().second < longestFollowedLoop;
         ++iterations.back().second) {
      const Outcome repeats = run_.threadsIn(trace_.loops[loop].repeats, iterations);
      if (repeats.possibly.none()) return iterations.back().second;
      if (repeats.surely.none()) break;
    }
    return std::nullopt;
  }

  /// Extends each moment by the iterations of `loop` that `choose` names.
  template <class Choose> static void extend(std::vector<Iterations>& moments, uint32_t loop, Choose choose) {
    for (const Iterations& outer : std::exchange(moments, {}))
      for (const uint32_t count : choose(outer))
        if (moments.size() < mostMoments) moments.emplace_back(outer).emplace_back(loop, count);
  }

  using Counts = llvm::SmallVector<uint32_t, 2>;

  std::vector<Iterations> firstMoments(const UnorderedPair& pair) {
    std::vector<Iterations> moments(1);
    run_.favour(trace_.events[pair.first].reach);
    for (const uint32_t loop : trace_.loopsAround(trace_.events[pair.first])) {
      const auto* left = llvm::find_if(pair.left, [&](const auto& each) { return each.first == loop; });
      extend(moments, loop, [&](const Iterations& outer) {
        if (left == pair.left.end() || !hasBarrier(loop)) return Counts{0, 1};
        // Only the last iteration has no barrier after it.
        const std::optional<uint32_t> last = lastIteration(outer, loop);
        return !last || (left->second && last == 0U) ? Counts() : Counts{*last - (left->second ? 1 : 0)};
      });
    }
    return moments;
  }

  std::vector<Iterations> secondMoments(const UnorderedPair& pair, const Iterations& before) {
    std::vector<Iterations> moments(1);
    bool isShared = true;
    for (const auto [depth, loop] : llvm::enumerate(trace_.loopsAround(trace_.events[pair.second]))) {
      isShared &= depth < before.size() && before[depth].first == loop;
      Counts counts = hasBarrier(loop) ? Counts{0} : Counts{0, 1};
      if (isShared) counts = {before[depth].second + (loop == pair.repeated ? 1 : 0)};
      extend(moments, loop, [&](const Iterations&) { return counts; });
      isShared &= loop != pair.repeated;
    }
    return moments;
  }

  const Footprint& footprint(const Event& access, Iterations iterations) {
    llvm::erase_if(iterations, [](const auto& each) { return each.second == 0; });
    const auto [known, isNew] = footprints_.try_emplace({&access, iterations});
    Footprint& result = known->second;
    if (!isNew || comparisons_ > mostComparisons) return result;
    run_.assumptions.clear();
    const Lanes& addresses = run_.valueOf(access.address, iterations);
    if (addresses.empty()) return result;
    const Term stored = trace_.terms[access.value];
    const Lanes& sources = run_.valueOf(
        stored.kind == TermKind::Load && trace_.terms[stored.a].has(PointsToShared) ? stored.a : undefined,
        iterations);
    run_.favour(access.reach);
    result.assumptions = run_.assumptions;
    const Threads present = run_.survivors(iterations) & run_.threadsIn(access.reach, iterations).surely;
    for (uint32_t rank = 0; rank < run_.shape.threads(); ++rank) {
      // Copying an element onto itself changes nothing.
      if (!present[rank] || (!sources.empty() && laneOf(sources, rank) == laneOf(addresses, rank))) continue;
      const auto [variable, offset] = BlockRun::placeOf(laneOf(addresses, rank));
      if (variable >= trace_.shared.size()) continue;
      const int64_t bytes = trace_.shared[variable].bytes;
      if (offset < (bytes != 0 ? bytes : mostDynamicBytes))
        result.touches.emplace_back(laneOf(addresses, rank), rank);
      else
        result.leavesBounds = true;
    }
    std::ranges::sort(result.touches);
    comparisons_ += run_.shape.threads();
    return result;
  }

  /// Whether the inputs that one footprint assumes can be those of the other.
  [[nodiscard]] bool agree(const Footprint& one, const Footprint& other) const {
    for (const Assumption& own : one.assumptions) {
      const auto* same = std::ranges::find(other.assumptions, own.test, &Assumption::test);
      const auto interferes = [&](const Assumption& each) {
        return (own.isForced || each.isForced) &&
               (kernel_.uniformity.of(own.test).inputs & kernel_.uniformity.of(each.test).inputs) != 0;
      };
      if (same != other.assumptions.end() ? same->holds != own.holds
                                          : llvm::any_of(other.assumptions, interferes))
        return false;
    }
    return true;
  }

  std::optional<Race> compare(const UnorderedPair& pair, const Footprint& earlier, const Footprint& later) {
    if (comparisons_ > mostComparisons || !agree(earlier, later)) return std::nullopt;
    const Event& first = trace_.events[pair.first];
    const Event& second = trace_.events[pair.second];
    const Dependence& place = kernel_.uniformity.of(second.address);
    const bool mayCrowd = !run_.shape.isKnown && place.spread != Spread::Uniform && !place.hasData;
    comparisons_ += later.touches.size();
    auto from = earlier.touches.begin();
    for (const auto& [address, thread] : later.touches) {
      while (from != earlier.touches.end() && from->first < address) ++from;
      if (from == earlier.touches.end()) break;
      if (from->first != address) continue;
      // Threads that all store a value and then use it do no harm. And where several write one element, the
      // guessed block may be too large.
      const bool sparesOwnPlace =
          (first.kind == EventKind::Write && pair.first != pair.second) ||
          (mayCrowd && std::ranges::equal_range(later.touches, address, {}, &Touch::first).size() > 1);
      if (sparesOwnPlace && std::binary_search(from, earlier.touches.end(), Touch(address, thread))) continue;
      for (auto rival = from; rival != earlier.touches.end() && rival->first == address; ++rival) {
        const bool isWithinWarp = rival->second / warpSize == thread / warpSize;
        if (rival->second == thread || (isWithinWarp && pair.passesWarpCall)) continue;
        if (const Lanes& values = run_.valueOf(pair.first == pair.second ? first.value : undefined, {});
            pair.first == pair.second &&
            (values.empty() || laneOf(values, thread) == laneOf(values, rival->second)))
          continue;
        return Race{.first = &first,
                    .second = &second,
                    .firstThread = run_.shape.nameOf(rival->second),
                    .secondThread = run_.shape.nameOf(thread),
                    .variable = &trace_.shared[BlockRun::placeOf(address).variable],
                    .crossesIterations = pair.repeated != none};
      }
    }
    return std::nullopt;
  }

  Kernel& kernel_;
  const Trace& trace_;
  BlockRun run_;
  std::map<std::pair<const Event*, Iterations>, Footprint> footprints_;
  size_t comparisons_ = 0;
};

bool isThreadIndex(const Terms& terms, TermId value) {
  while (terms[value].kind == TermKind::Convert) value = terms[value].a;
  return terms[value].kind == TermKind::Builtin && terms[value].number == 0;
}

/// Whether the kernel works out which warp a thread is in, and so expects more than one.
bool countsWarps(const Terms& terms) {
  for (TermId id = 0; id < terms.size(); ++id) {
    const Term term = terms[id];
    if (term.kind != TermKind::Binary) continue;
    const std::optional<int64_t> amount = terms.constantOf(term.b);
    if (isThreadIndex(terms, term.a) &&
        ((term.operation == Operator::Divide && amount == int64_t{warpSize}) ||
         (term.operation == Operator::ShiftRight && amount == 5)))
      return true;
  }
  return false;
}

/// Without a launch to go by: as many threads as an array that they index has elements, but no more than
/// stay within every array.
llvm::SmallVector<BlockShape, 2> shapesFor(Kernel& kernel) {
  if (!kernel.knownShapes.empty() || kernel.uniformity.usesAxis(1) || kernel.uniformity.usesAxis(2))
    return kernel.shapes({8, 4, 2});
  const Trace& trace = kernel.trace;
  int64_t width = countsWarps(trace.terms) ? 2 * warpSize : warpSize;
  for (const Event& event : trace.events) {
    const Term address = trace.terms[event.address];
    const uint32_t variable = sharedVariableOf(trace.terms, event.address);
    const Term offset = trace.terms[address.b];
    const int64_t size =
        offset.operation == Operator::Multiply ? trace.terms.constantOf(offset.b).value_or(0) : 1;
    if (address.kind == TermKind::Offset && size > 0 && variable != none &&
        isThreadIndex(trace.terms, size == 1 ? address.b : offset.a) &&
        trace.terms[trace.terms[address.a].a].kind == TermKind::Variable)
      width = std::clamp<int64_t>(trace.shared[variable].bytes / size, width, mostThreads);
  }
  for (width = llvm::bit_floor<uint64_t>(width);; width /= 2) {
    llvm::SmallVector<BlockShape, 2> shapes = kernel.shapes({width, 1, 1});
    if (width == warpSize || (!shapes.empty() && RaceFinder(kernel, shapes.front()).staysInBounds()))
      return shapes;
  }
}

/// The first read of each variable that nothing can have written before.
std::vector<EarlyRead> earlyReadCandidates(Trace& trace) {
  std::vector<EarlyRead> reads;
  if (trace.hasStrayWrites || !trace.isComplete || trace.root->function->side != Side::Kernel) return reads;
  for (const auto [index, variable] : llvm::enumerate(trace.shared)) {
    const auto mayWrite = [&, index = index](const Event& event) {
      const uint32_t target = sharedVariableOf(trace.terms, event.address);
      return event.kind == EventKind::Opaque ||
             ((event.kind == EventKind::Write || event.kind == EventKind::Atomic) &&
              (target == index || target == none));
    };
    const auto first = llvm::find_if(trace.events, [&, index = index](const Event& event) {
      return mayWrite(event) || (event.isAccess() && sharedVariableOf(trace.terms, event.address) == index);
    });
    if (first == trace.events.end() || sharedVariableOf(trace.terms, first->address) != index ||
        first->kind == EventKind::Write || effectOf(first->model) == Effect::Exchange)
      continue;
    // Threads on another branch may write first.
    const auto isElsewhere = [&](const Event& event) {
      return mayWrite(event) && !trace.terms.predicates.overlap(event.reach, first->reach);
    };
    if (std::none_of(first, trace.events.end(), isElsewhere))
      reads.push_back({.read = &*first, .variable = &variable});
  }
  return reads;
}

/// The block primitive that next uses the same storage as event `index`, if nothing orders the threads before
/// it.
const Event* nextUseOfStorage(Trace& trace, size_t index) {
  const Event& first = trace.events[index];
  bool hasRepeated = false;
  for (size_t position = index + 1; position < trace.events.size(); ++position) {
    const Event& event = trace.events[position];
    if (event.storage == first.storage &&
        (hasRepeated || trace.terms.predicates.overlap(event.reach, first.reach)))
      return &event;
    if (separates(event) && event.storage != first.storage) return nullptr;
    if (event.kind != EventKind::LoopEnd || event.loop != first.loop) continue;
    const TracedLoop& loop = trace.loops[event.loop];
    if (std::exchange(hasRepeated, true) || loop.repeats == Predicate::Never) return nullptr;
    position = loop.begin;
  }
  return nullptr;
}

std::vector<StorageReuse> storageReuses(Kernel& kernel) {
  std::vector<StorageReuse> reuses;
  if (!kernel.knownShapes.empty() && kernel.knownShapes.front().threads() <= warpSize) return reuses;
  for (const auto [index, event] : llvm::enumerate(kernel.trace.events))
    if (const Event* next = event.storage != undefined && kernel.uniformity.of(event.storage).loops == 0
                                ? nextUseOfStorage(kernel.trace, index)
                                : nullptr)
      reuses.push_back({&event, next});
  return reuses;
}

} // namespace

SharedFaults findSharedFaults(Kernel& kernel) {
  SharedFaults faults{.earlyReads = earlyReadCandidates(kernel.trace), .reuses = storageReuses(kernel)};
  const std::vector<UnorderedPair> pairs = unorderedPairs(kernel.trace, faults.isComplete);
  if (pairs.empty() && faults.earlyReads.empty()) return faults;
  const std::vector<Event>& events = kernel.trace.events;
  llvm::SmallDenseSet<ptrdiff_t> stretches;
  for (const BlockShape& shape : shapesFor(kernel)) {
    RaceFinder finder(kernel, shape);
    std::erase_if(faults.earlyReads,
                  [&](const EarlyRead& each) { return !finder.happensAtOnce(*each.read); });
    for (const UnorderedPair& pair : pairs) {
      const ptrdiff_t stretch = std::count_if(events.begin(), events.begin() + pair.second, separates);
      if (stretches.contains(stretch)) continue;
      if (std::optional<Race> race = finder.check(pair)) {
        faults.races.push_back(std::move(*race));
        stretches.insert(stretch);
      }
    }
    faults.isComplete &= !finder.isOverBudget();
  }
  return faults;
}

} // namespace cuda_tidy::device
