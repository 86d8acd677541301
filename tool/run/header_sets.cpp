#include "tool/run/header_sets.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

namespace cuda_tidy {
namespace {

using llvm::BitVector;

/// Times are rough milliseconds of parsing. Only their ratios matter.
constexpr double preludeTime = 110;
/// Precompiling takes this much longer than parsing.
constexpr double precompileFactor = 2;
/// Each precompiled header takes disk space, so it must save at least this.
constexpr double leastSaving = 100;
/// What a header adds at least, once a larger one has been read.
constexpr double sharedTime = 15;
constexpr size_t mostSetsCrossed = 64;

double parseTime(llvm::StringRef header) {
  const auto startsWithAny = [&](std::initializer_list<llvm::StringRef> prefixes) {
    return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return header.starts_with(prefix); });
  };
  if (startsWithAny({"torch/", "ATen/"})) return 2000;
  if (startsWithAny({"thrust/", "cub/", "cute/", "cutlass/", "rmm/", "Eigen/", "pybind11/"})) return 900;
  if (startsWithAny({"cuda/", "cooperative_groups", "c10/", "boost/", "gtest/", "immintrin"})) return 250;
  if (startsWithAny(
          {"cuda_fp", "cuda_bf", "cublas", "curand_", "cusparse", "cusolver", "cudnn", "nccl", "mma."}))
    return 25;
  if (header.contains('.')) return 2;
  return startsWithAny({"cstd", "cassert", "cfloat", "climits", "cstring", "ctime", "cmath", "utility"}) ? 2
                                                                                                         : 25;
}

class Planner {
public:
  Planner(llvm::ArrayRef<HeaderDemand> demands, bool hasPrelude) : baseTime_(hasPrelude ? preludeTime : 0) {
    for (const HeaderDemand& demand : demands)
      for (const std::string& header : demand.headers)
        if (indexes_.try_emplace(header, names_.size()).second) names_.push_back(header);
    for (const std::string& name : names_) times_.push_back(parseTime(name));
    for (const HeaderDemand& demand : demands) groups_[*bitsOf(demand.headers)].parses += demand.parses;
  }

  /// Nothing if a header is one that no file includes.
  [[nodiscard]] std::optional<BitVector> bitsOf(const HeaderSet& headers) const {
    BitVector bits(names_.size() + 1);
    for (const std::string& header : headers) {
      if (!indexes_.contains(header)) return std::nullopt;
      bits.set(indexes_.lookup(header));
    }
    return bits;
  }

  void offer(const BitVector& set, size_t index) {
    const double time = timeOf(set);
    for (auto& [wanted, group] : groups_) {
      if (set.test(wanted) || time <= group.timeSaved) continue;
      group.timeSaved = time;
      group.choice = index;
    }
  }

  [[nodiscard]] std::vector<BitVector> candidates() const {
    std::vector<std::pair<double, BitVector>> ranked;
    for (const auto& [wanted, group] : groups_) ranked.emplace_back(-group.parses * timeOf(wanted), wanted);
    llvm::stable_sort(ranked, llvm::less_first());
    ranked.resize(std::min(ranked.size(), mostSetsCrossed));
    llvm::SetVector<BitVector> sets;
    BitVector common = ranked.front().second;
    sets.insert(BitVector(common.size()));
    for (const auto& [rank, first] : ranked) {
      sets.insert(common &= first);
      for (const auto& [otherRank, second] : ranked) sets.insert(BitVector(first) &= second);
    }
    return {sets.begin(), sets.end()};
  }

  [[nodiscard]] double saving(const BitVector& set) const {
    const double time = timeOf(set);
    double total = -precompileFactor * time;
    for (const auto& [wanted, group] : groups_)
      if (!set.test(wanted)) total += group.parses * std::max(0.0, time - group.timeSaved);
    return total;
  }

  [[nodiscard]] std::optional<size_t> choiceFor(const HeaderSet& headers) const {
    return groups_.find(*bitsOf(headers))->second.choice;
  }

  /// In the order of a file that includes them all.
  [[nodiscard]] HeaderSet namesOf(const BitVector& set, llvm::ArrayRef<HeaderDemand> demands) const {
    HeaderSet names = llvm::find_if(demands, [&](const HeaderDemand& demand) {
                        return !set.test(*bitsOf(demand.headers));
                      })->headers;
    std::erase_if(names, [&](const std::string& name) { return !set[indexes_.lookup(name)]; });
    return names;
  }

private:
  struct Group {
    double parses = 0;
    double timeSaved = 0;
    std::optional<size_t> choice;
  };

  [[nodiscard]] double timeOf(const BitVector& set) const {
    // Large headers share most of what they include.
    double sum = 0;
    double largest = 0;
    for (const unsigned header : set.set_bits()) {
      sum += std::min(times_[header], sharedTime + (times_[header] / 10));
      largest = std::max(largest, times_[header]);
    }
    return baseTime_ + largest + sum;
  }

  double baseTime_;
  llvm::StringMap<unsigned> indexes_;
  HeaderSet names_;
  std::vector<double> times_;
  llvm::MapVector<BitVector, Group> groups_;
};

} // namespace

HeaderPlan planHeaderSets(llvm::ArrayRef<HeaderDemand> demands, std::vector<HeaderSet> existing,
                          bool hasPrelude) {
  HeaderPlan plan{.sets = std::move(existing)};
  Planner planner(demands, hasPrelude);
  for (const auto [index, set] : llvm::enumerate(plan.sets))
    if (const std::optional<BitVector> bits = planner.bitsOf(set)) planner.offer(*bits, index);
  const std::vector<BitVector> candidates = planner.candidates();
  while (true) {
    const BitVector& best =
        *std::ranges::max_element(candidates, {}, [&](const BitVector& set) { return planner.saving(set); });
    if (planner.saving(best) < leastSaving) break;
    planner.offer(best, plan.sets.size());
    plan.sets.push_back(planner.namesOf(best, demands));
  }
  for (const HeaderDemand& demand : demands)
    plan.choices.push_back(planner.choiceFor(demand.headers).value_or(plan.sets.size()));
  return plan;
}

} // namespace cuda_tidy
