#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/summaries.h"

#include <map>
#include <optional>

namespace cuda_tidy {

/// Follows the runtime's last error from a launch or a call to whatever fetches it, through callees and out
/// into callers.
class PendingError {
public:
  /// How soon the error must be fetched.
  enum class Deadline : uint8_t {
    /// Before the program ends or the error is thrown away.
    Eventually,
    /// With only other runtime calls between.
    BeforeOtherWork,
    /// Before any other CUDA call, and before the function returns.
    Immediately,
  };

  /// A path on which the error is lost.
  struct Loss {
    enum Kind : uint8_t { ProgramEnds, UnknownCaller, ReturnsToPython, ThreadEnds, Discarded, TooLate };
    Kind kind = ProgramEnds;
    Site site;
    /// The calls that the path returns to, innermost first.
    std::vector<Site> callers;
  };

  explicit PendingError(Analyses& analyses) : analyses_(analyses) {}

  /// Nothing if every path that does not fail checks the error in time, or may.
  std::optional<Loss> lossAfter(Site site, Deadline deadline);

private:
  /// Where the paths from some point lead.
  struct Outcomes {
    bool isChecked = false;
    std::optional<Loss> loss;
    /// A path that is probably an error exit. It counts only if no path is checked.
    std::optional<Loss> doubtfulLoss;
    /// A Return that some path reaches unchecked, and one that looks like a failure's.
    Site returns;
    Site returnsFailure;

    /// Adds those of paths that were followed later.
    void merge(const Outcomes& later);
    /// Which path shows each outcome does not count.
    bool operator==(const Outcomes& other) const { return kinds() == other.kinds(); }
    [[nodiscard]] std::array<bool, 5> kinds() const {
      return {isChecked, loss.has_value(), doubtfulLoss.has_value(), bool(returns), bool(returnsFailure)};
    }
  };
  using Conditions = llvm::SmallDenseMap<Symbol, bool, 4>;

  /// A routine, an op, a deadline and the conditions that still matter there.
  using Checkpoint = std::tuple<uint32_t, OpId, Deadline, Symbol>;
  class Walk;

  /// Whether the path goes on after the op.
  bool step(Site site, Deadline deadline, Outcomes& outcomes);
  bool stepIntoCall(Site call, Deadline deadline, Outcomes& outcomes);
  /// Whether the call runs code of the project that gave no facts.
  bool runsSkippedCode(Site call, const Target& target);
  Outcomes throughCallee(const Routine& callee, Site call, Deadline deadline);
  Outcomes after(Site site, Deadline deadline);
  /// A function, and whether each of its constant arguments is true.
  using Entry = std::tuple<const Routine*, Deadline, std::vector<std::pair<uint32_t, bool>>>;
  Outcomes fromEntry(const Entry& entry);
  Outcomes afterReturn(const Routine& routine, Deadline deadline);
  Conditions conditionsAt(Site site);

  Analyses& analyses_;
  Summaries<Entry, Outcomes> callees_{[this](const Entry& entry) { return fromEntry(entry); }};
  Summaries<std::pair<const Routine*, Deadline>, Outcomes> returns_{
      [this](const auto& key) { return afterReturn(*key.first, key.second); }};
  /// Where the rest of a function leads, so that the launches of a long one share the walk through it.
  std::map<Checkpoint, Outcomes> checkpoints_;
};

} // namespace cuda_tidy
