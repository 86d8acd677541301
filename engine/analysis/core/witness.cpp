#include "engine/analysis/core/witness.h"

#include "engine/analysis/core/slice.h"

#include <llvm/ADT/SetVector.h>

namespace cuda_tidy {
namespace {

constexpr size_t mostWork = 120'000;
constexpr size_t mostConstants = 8;
constexpr size_t mostDivisors = 3;
/// What all inputs start from: the least, one past a warp, and no multiple of any usual block.
constexpr std::array<int64_t, 3> startingValues{1, 33, 1000};
/// How many inputs may leave the first value that the conditions allow them.
constexpr int mostDeviations = 2;
constexpr int64_t probeRatio = 32;

using Candidates = llvm::SmallSetVector<int64_t, 16>;

/// A depth-first search with limited discrepancy.
class Search {
public:
  Search(const Terms& terms, const Question& question) : terms_(terms), question_(question), slice_(terms) {
    for (const Predicate condition : question.conditions)
      conditions_.push_back(slice_.addCondition(condition));
    for (const TermId term : question.wanted) wanted_.push_back(slice_.addTerm(term));
    slice_.arrange();
    chosen_.resize(slice_.variables().size());
  }

  std::optional<Witness> run() {
    if (!isAllowed(0)) return std::nullopt;
    const bool hasInputs =
        llvm::any_of(slice_.variables(), [&](const Slice::Variable& each) { return isInput(each); });
    for (int deviations = 0; deviations <= mostDeviations; ++deviations) {
      for (const int64_t start : startingValues) {
        start_ = start;
        if (descend(1, deviations)) return witness();
        if (!hasInputs) return std::nullopt;
      }
    }
    return std::nullopt;
  }

private:
  [[nodiscard]] bool isInput(const Slice::Variable& variable) const {
    const TermKind kind = terms_[variable.term].kind;
    return variable.isOutcome || kind == TermKind::Input || kind == TermKind::Load;
  }

  [[nodiscard]] Range domainOf(const Slice::Variable& variable) const {
    const Range type = variable.isOutcome ? Range{0, 1} : rangeOfType(terms_[variable.term].type);
    return {0, std::min(type.high, isInput(variable) ? question_.inputs.high : INT32_MAX)};
  }

  bool isAllowed(size_t level) {
    return llvm::all_of(conditions_,
                        [&](Slice::NodeId condition) { return slice_.allows(condition, level); });
  }

  bool descend(size_t level, int deviations) {
    if (level > chosen_.size())
      return llvm::all_of(wanted_, [&](Slice::NodeId node) { return slice_.valueOf(node).has_value(); });
    const Slice::Variable variable = slice_.variables()[level - 1];
    const Range domain = domainOf(variable);
    const bool isFree = !isInput(variable);
    Candidates candidates;
    candidates.insert(isFree ? 0
                             : std::clamp(start_, std::min(question_.inputs.low, domain.high), domain.high));
    bool hasTried = false;
    for (size_t next = 0; slice_.work < mostWork; ++next) {
      if (next == 1) addCandidates(level, domain, candidates);
      if (next == candidates.size()) break;
      slice_.assign(level, chosen_[level - 1] = candidates[next]);
      if (!isAllowed(level)) continue;
      if (descend(level + 1, deviations - (hasTried && !isFree ? 1 : 0))) return true;
      if (!isFree && deviations == 0) break;
      hasTried = true;
    }
    return false;
  }

  void addCandidates(size_t level, Range domain, Candidates& candidates) {
    const Slice::Variable variable = slice_.variables()[level - 1];
    if (domain.high == 1) return void(candidates.insert_range(std::array<int64_t, 2>{0, 1}));
    // An input that the code compares with zero is meant to be zero at times.
    const bool mayBeZero = llvm::any_of(slice_.comparisonsOn(level), [&](Slice::Comparison each) {
      return each.left == variable.node && each.right == 0;
    });
    if (isInput(variable)) domain.low = question_.inputs.low;
    llvm::SmallVector<int64_t> values{domain.low};
    if (isInput(variable) && mayBeZero) candidates.insert(0);
    addTurningPoints(level, domain, values);
    if (isInput(variable)) {
      llvm::SmallVector<int64_t> constants;
      llvm::copy_if(slice_.constants(), std::back_inserter(constants),
                    [&](int64_t each) { return each > 0 && each < domain.high; });
      for (const int64_t constant : llvm::ArrayRef(constants).take_back(mostConstants))
        values.append({constant, constant + 1});
      if (domain.high > INT32_MAX) values.push_back(domain.high);
    } else {
      values.push_back(1);
      for (const int64_t divisor : slice_.divisors().take_back(mostDivisors)) values.push_back(divisor - 1);
    }
    for (const int64_t divisor : slice_.divisors().take_back(mostDivisors))
      for (const int64_t value : llvm::to_vector(values))
        values.push_back(llvm::divideCeilSigned(value, divisor) * divisor);
    llvm::sort(values);
    for (const int64_t value : values)
      if (value >= domain.low && value <= domain.high) candidates.insert(value);
  }

  /// The left side less the right one, if both are known.
  [[nodiscard]] std::optional<__int128> gapOf(Slice::Comparison comparison) const {
    const Slice::Value left = slice_.valueOf(comparison.left);
    const Slice::Value right = slice_.valueOf(comparison.right);
    return left && right ? std::optional(__int128{*left} - *right) : std::nullopt;
  }

  /// Adds the values around which the two sides of a comparison cross.
  void addTurningPoints(size_t level, Range domain, llvm::SmallVectorImpl<int64_t>& values) {
    // A block is chosen by what its first thread does.
    const size_t last =
        terms_[slice_.variables()[level - 1].term].kind == TermKind::Builtin ? chosen_.size() : level;
    const auto probe = [&](int64_t value) {
      for (size_t each = level; each <= last; ++each) slice_.assign(each, each == level ? value : 0);
    };
    llvm::SmallVector<Slice::Comparison> comparisons;
    for (size_t each = level; each <= last; ++each)
      llvm::append_range(comparisons, slice_.comparisonsOn(each));
    llvm::SmallVector<std::optional<__int128>> before;
    llvm::SmallVector<std::optional<__int128>> after;
    for (int64_t low = domain.low, high = low; !comparisons.empty() && low < domain.high;
         low = std::exchange(high, std::min(domain.high, (high + 1) * probeRatio))) {
      probe(high);
      before = std::exchange(after, {});
      for (const Slice::Comparison comparison : comparisons) after.push_back(gapOf(comparison));
      for (const auto [comparison, first, second] : llvm::zip(comparisons, before, after)) {
        if (!first || (second && (*first < 0) == (*second < 0) && (*first > 0) == (*second > 0))) continue;
        const int64_t turn = narrow(comparison, {low, high}, *first, second, probe);
        values.append({turn - 1, turn});
        // The two sides may stay equal for a while, as after a division.
        probe(turn);
        if (gapOf(comparison) != 0 || second == 0) continue;
        const int64_t end = narrow(comparison, {turn, high}, 0, second, probe);
        values.append({end - 1, end});
      }
    }
  }

  /// The first value at which the gap has lost the sign that it has at the start of the range.
  int64_t narrow(Slice::Comparison comparison, Range range, __int128 atLow, std::optional<__int128> atHigh,
                 llvm::function_ref<void(int64_t)> probe) {
    for (int step = 0; range.high - range.low > 1; ++step) {
      // Most sides are linear, so the first guesses follow the line.
      int64_t middle = range.low + ((range.high - range.low) / 2);
      if (step < 3 && atHigh)
        middle = std::clamp<__int128>(range.low + (atLow * (range.high - range.low) / (atLow - *atHigh)),
                                      range.low + 1, range.high - 1);
      probe(middle);
      const std::optional<__int128> gap = gapOf(comparison);
      if (gap && (*gap < 0) == (atLow < 0) && (*gap > 0) == (atLow > 0)) {
        range.low = middle;
        atLow = *gap;
      } else {
        range.high = middle;
        atHigh = gap;
      }
    }
    return range.high;
  }

  [[nodiscard]] Witness witness() const {
    Witness result;
    for (const auto [variable, value] : llvm::zip(slice_.variables(), chosen_)) {
      if (variable.isOutcome)
        result.outcomes[variable.term] = value != 0;
      else
        result.values[variable.term] = value;
    }
    return result;
  }

  const Terms& terms_;
  const Question& question_;
  Slice slice_;
  llvm::SmallVector<Slice::NodeId> conditions_;
  llvm::SmallVector<Slice::NodeId> wanted_;
  llvm::SmallVector<int64_t> chosen_;
  int64_t start_ = 0;
};

void assignAll(Slice& slice, const Witness& witness) {
  slice.arrange();
  for (const auto [index, variable] : llvm::enumerate(slice.variables())) {
    Slice::Value value;
    if (variable.isOutcome && witness.outcomes.contains(variable.term))
      value = witness.outcomes.at(variable.term) ? 1 : 0;
    if (!variable.isOutcome && witness.values.contains(variable.term))
      value = witness.values.at(variable.term);
    slice.assign(index + 1, value);
  }
}

} // namespace

std::optional<int64_t> Witness::evaluate(const Terms& terms, TermId value) const {
  Slice slice(terms);
  const Slice::NodeId node = slice.addTerm(value);
  assignAll(slice, *this);
  return slice.valueOf(node);
}

bool Witness::meets(const Terms& terms, Predicate condition) const {
  Slice slice(terms);
  const Slice::NodeId node = slice.addCondition(condition);
  assignAll(slice, *this);
  return slice.allows(node, slice.variables().size());
}

std::optional<Witness> findWitness(const Terms& terms, const Question& question) {
  if (terms.predicates.isExhausted() || llvm::is_contained(question.conditions, Predicate::Never))
    return std::nullopt;
  return Search(terms, question).run();
}

} // namespace cuda_tidy
