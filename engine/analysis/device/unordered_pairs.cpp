#include "engine/analysis/device/unordered_pairs.h"

namespace cuda_tidy::device {
namespace {

constexpr size_t mostPairs = 2000;
constexpr size_t mostSteps = 200'000;

class PairFinder {
public:
  explicit PairFinder(Trace& trace) : trace_(trace), predicates_(trace.terms.predicates) {}

  /// `skipped` holds the threads at barriers that the first access's own path avoids.
  void walk(UnorderedPair path, uint32_t position, Predicate skipped) {
    const Event& first = trace_.events[path.first];
    for (; position < trace_.events.size() && pairs.size() < mostPairs && ++steps_ < mostSteps; ++position) {
      if (path.repeated != none && position > path.first) return;
      const Event& event = trace_.events[position];
      // In another iteration, the same test can go the other way.
      const auto isOnPath = [&] {
        return path.repeated != none || !path.left.empty() || predicates_.overlap(event.reach, first.reach);
      };
      if (separates(event)) {
        if (isOnPath()) return;
        skipped = predicates_.either(skipped, event.reach);
      } else if (event.kind == EventKind::WarpCall) {
        path.passesWarpCall = true;
      } else if (event.isAccess()) {
        path.second = position;
        if (conflict(first, event) && !predicates_.overlap(skipped, event.reach)) pairs.push_back(path);
      } else if (event.kind == EventKind::LoopExit && isCurrent(path, event.loop) && isOnPath()) {
        UnorderedPair onward = path;
        onward.left.emplace_back(event.loop, std::exchange(onward.repeated, none) != none);
        walk(onward, trace_.loops[event.loop].end + 1, skipped);
      } else if (event.kind == EventKind::LoopEnd && isCurrent(path, event.loop)) {
        if (!trace_.loops[event.loop].isExact) return;
        path.repeated = event.loop;
        position = trace_.loops[event.loop].begin;
      }
    }
  }

  [[nodiscard]] bool isOverBudget() const { return pairs.size() >= mostPairs || steps_ >= mostSteps; }

  std::vector<UnorderedPair> pairs;

private:
  /// Whether the path has been in `loop` since its first access.
  [[nodiscard]] bool isCurrent(const UnorderedPair& path, uint32_t loop) const {
    return trace_.loops[loop].begin < path.first && path.first < trace_.loops[loop].end &&
           (path.repeated == none || path.repeated == loop);
  }

  [[nodiscard]] bool conflict(const Event& first, const Event& second) const {
    const uint32_t one = sharedVariableOf(trace_.terms, first.address);
    const uint32_t other = sharedVariableOf(trace_.terms, second.address);
    return (first.kind != second.kind || first.kind == EventKind::Write) &&
           (one == other || one == none || other == none);
  }

  Trace& trace_;
  Predicates& predicates_;
  size_t steps_ = 0;
};

} // namespace

uint32_t sharedVariableOf(const Terms& terms, TermId address) {
  const Term root = terms[terms.rootOf(address)];
  return root.kind == TermKind::Variable && root.has(PointsToShared) ? root.number : none;
}

std::vector<UnorderedPair> unorderedPairs(Trace& trace, bool& isComplete) {
  PairFinder finder(trace);
  // A write can also meet the same write of another thread.
  for (uint32_t first = 0; first < trace.events.size(); ++first)
    if (trace.events[first].isAccess()) finder.walk({.first = first}, first, Predicate::Never);
  isComplete = !finder.isOverBudget() && !trace.terms.predicates.isExhausted();
  if (trace.terms.predicates.isExhausted()) return {};
  std::ranges::stable_sort(finder.pairs, {}, [&](const UnorderedPair& pair) {
    return std::tuple(trace.events[pair.first].kind == trace.events[pair.second].kind, pair.repeated != none,
                      pair.second);
  });
  return std::move(finder.pairs);
}

} // namespace cuda_tidy::device
