#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace cuda_tidy {

/// Indexes `Terms`.
using TermId = uint32_t;
/// A set of `Trait`s.
using Traits = uint8_t;

/// A condition on a path or a thread. Those that are equivalent in their tests are equal.
enum class Predicate : uint32_t { Never, Always };

/// Conditions as binary decision diagrams over terms that are tested against zero. The newest test is on top,
/// which makes it cheap to enter and leave a branch.
class Predicates {
public:
  struct Node {
    TermId test = 0;
    /// Counts the tests from 1, in the order of their first use.
    uint32_t level = 0;
    Predicate ifTrue = Predicate::Never;
    Predicate ifFalse = Predicate::Never;
    /// Those of all the tests from here down.
    Traits traits = 0;
  };

  static bool isConstant(Predicate predicate) { return predicate <= Predicate::Always; }
  [[nodiscard]] Node operator[](Predicate predicate) const {
    return nodes_[static_cast<uint32_t>(predicate)];
  }
  [[nodiscard]] size_t nodeCount() const { return nodes_.size(); }
  [[nodiscard]] uint32_t testCount() const { return tests_.size(); }

  /// The operations so far, which tell a caller when to stop.
  [[nodiscard]] size_t work() const { return chosen_.size() + simplified_.size(); }
  /// Past this much work, results are meaningless.
  [[nodiscard]] bool isExhausted() const { return work() > mostWork_; }
  /// Starts counting the work afresh.
  void allow(size_t work);

  /// The condition that `term` is not zero, on a level of its own. Each term is given once.
  Predicate addTest(TermId term, Traits traits);
  /// Whether the predicate is one test or its negation, and that test is above `level`.
  [[nodiscard]] bool isOneTestAbove(Predicate predicate, uint32_t level) const;
  /// Takes such a predicate to hold from now on, which `settled` then shows.
  void settle(Predicate predicate);
  [[nodiscard]] Predicate settled(Predicate predicate) const;

  Predicate choose(Predicate condition, Predicate ifTrue, Predicate ifFalse);
  Predicate both(Predicate a, Predicate b) { return choose(a, b, Predicate::Never); }
  Predicate either(Predicate a, Predicate b) { return choose(a, Predicate::Always, b); }
  Predicate without(Predicate a, Predicate b) { return choose(b, Predicate::Never, a); }
  Predicate negation(Predicate a) { return without(Predicate::Always, a); }
  bool overlap(Predicate a, Predicate b) { return both(a, b) != Predicate::Never; }
  bool implies(Predicate a, Predicate b) { return without(a, b) == Predicate::Never; }
  /// A simpler condition that agrees with `predicate` wherever `known` holds.
  Predicate given(Predicate predicate, Predicate known);

  [[nodiscard]] bool hasMoreNodesThan(Predicate predicate, size_t count) const;
  /// The terms that the predicate tests, of those above `level`.
  [[nodiscard]] llvm::SmallVector<TermId> testsOf(Predicate predicate, uint32_t level = 0) const;

private:
  struct Test {
    TermId term = 0;
    Traits traits = 0;
    std::optional<bool> outcome;
  };
  using Key = std::tuple<uint32_t, Predicate, Predicate>;

  Predicate node(uint32_t level, Predicate ifTrue, Predicate ifFalse);
  [[nodiscard]] Predicate side(Predicate predicate, uint32_t level, bool outcome) const;

  std::vector<Test> tests_;
  std::vector<Node> nodes_{2};
  llvm::DenseMap<Key, Predicate> unique_;
  llvm::DenseMap<Key, Predicate> chosen_;
  llvm::DenseMap<std::pair<Predicate, Predicate>, Predicate> simplified_;
  size_t mostWork_ = 60'000;
};

} // namespace cuda_tidy
