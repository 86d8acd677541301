#include "engine/analysis/device/missing_data.h"

#include "engine/analysis/device/unordered_pairs.h"

namespace cuda_tidy::device {
namespace {

constexpr uint32_t mostIterations = 40;
/// Sizes that end inside the first warp, and inside the second.
constexpr std::array<int64_t, 2> sizes{5, 37};

class Finder {
public:
  Finder(Kernel& kernel, BlockRun& run, size_t barrier)
      : trace_(kernel.trace), run_(run), barrier_(barrier) {}

  std::optional<MissingData> find(Predicate exited) {
    Predicates& predicates = trace_.terms.predicates;
    const Threads gone = run_.threadsIn(exited, {}).surely;
    if (gone.none() || run_.threadsIn(trace_.events[barrier_].reach, {}).surely.none()) return std::nullopt;
    llvm::DenseMap<int64_t, std::pair<const Event*, size_t>> missing;
    llvm::DenseSet<int64_t> written;
    for (const Event& write : llvm::ArrayRef(trace_.events).take_front(barrier_)) {
      if (write.kind == EventKind::Opaque) return std::nullopt;
      if (!write.isAccess() || write.kind == EventKind::Read) continue;
      if (!forEachTouch(write, write.reach, /*needsAll=*/true,
                        [&](size_t, int64_t address) { written.insert(address); }))
        return std::nullopt;
      forEachTouch(write, predicates.given(write.reach, predicates.negation(exited)), /*needsAll=*/false,
                   [&](size_t thread, int64_t address) {
                     if (gone[thread]) missing.try_emplace(address, &write, thread);
                   });
    }
    std::optional<MissingData> found;
    for (const Event& read : llvm::drop_begin(trace_.events, barrier_ + 1)) {
      if (found || separates(read) || (read.isAccess() && read.kind != EventKind::Read)) break;
      if (!read.isAccess()) continue;
      forEachTouch(read, read.reach, /*needsAll=*/false, [&](size_t thread, int64_t address) {
        if (const auto owner = missing.find(address);
            !found && owner != missing.end() && !written.contains(address))
          found = {owner->second.first, &read, run_.shape.nameOf(owner->second.second),
                   run_.shape.nameOf(thread)};
      });
    }
    return found;
  }

private:
  /// With `needsAll`, it also visits the threads that may make the access, and is false if it cannot visit
  /// them all.
  bool forEachTouch(const Event& access, Predicate reach, bool needsAll,
                    llvm::function_ref<void(size_t, int64_t)> visit) {
    // A loop around the barrier stays in its first iteration.
    const bool repeats =
        access.loop != none && !llvm::is_contained(trace_.loopsAround(trace_.events[barrier_]), access.loop);
    if (needsAll && repeats && trace_.loops[access.loop].parent != trace_.events[barrier_].loop) return false;
    for (uint32_t count = 0; count < mostIterations; ++count) {
      const Iterations iterations = repeats ? Iterations{{access.loop, count}} : Iterations();
      const Outcome threads = run_.threadsIn(reach, iterations);
      const Threads present = needsAll ? threads.possibly : threads.surely & run_.survivors(iterations);
      const Lanes& addresses = run_.valueOf(access.address, iterations);
      if (addresses.empty()) return false;
      for (size_t thread = 0; thread < run_.shape.threads(); ++thread)
        if (present[thread]) visit(thread, laneOf(addresses, thread));
      if (!repeats || run_.threadsIn(trace_.loops[access.loop].repeats, iterations).possibly.none())
        return true;
    }
    return false;
  }

  Trace& trace_;
  BlockRun& run_;
  size_t barrier_;
};

} // namespace

std::optional<MissingData> findMissingData(Kernel& kernel, size_t index, Predicate exited) {
  const Dependence tested = kernel.uniformity.of(exited);
  if (tested.spread != Spread::Varying || tested.hasData || kernel.trace.shared.empty()) return std::nullopt;
  for (const BlockShape& shape : kernel.knownShapes.empty() && !kernel.uniformity.usesAxis(1)
                                     ? kernel.shapes({2 * warpSize, 1, 1})
                                     : kernel.knownShapes) {
    for (const int64_t size : sizes) {
      BlockRun run(kernel, shape, {.inputs = tested.inputs, .value = size, .hasSmallData = true});
      if (std::optional<MissingData> found = Finder(kernel, run, index).find(exited)) return found;
    }
  }
  return std::nullopt;
}

} // namespace cuda_tidy::device
