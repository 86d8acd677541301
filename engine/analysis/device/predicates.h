#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

namespace cuda_tidy::device {

/// Indexes `Terms`.
using TermId = uint32_t;

/// A condition on a thread. Equivalent ones are equal.
enum class Predicate : uint32_t { Never, Always };

/// Conditions as binary decision diagrams over terms that are tested against zero. The newest term is on top,
/// which makes it cheap to enter and leave a branch.
class Predicates {
public:
  struct Node {
    TermId test = 0;
    Predicate ifTrue = Predicate::Never;
    Predicate ifFalse = Predicate::Never;
  };

  static bool isConstant(Predicate predicate) { return predicate <= Predicate::Always; }
  [[nodiscard]] Node operator[](Predicate predicate) const {
    return nodes_[static_cast<uint32_t>(predicate)];
  }
  [[nodiscard]] size_t size() const { return nodes_.size(); }
  /// Past the budget, results are meaningless.
  [[nodiscard]] bool isExhausted() const;

  Predicate test(TermId term) { return node(term, Predicate::Always, Predicate::Never); }
  Predicate choose(Predicate condition, Predicate ifTrue, Predicate ifFalse);
  Predicate both(Predicate a, Predicate b) { return choose(a, b, Predicate::Never); }
  Predicate either(Predicate a, Predicate b) { return choose(a, Predicate::Always, b); }
  Predicate without(Predicate a, Predicate b) { return choose(b, Predicate::Never, a); }
  bool overlap(Predicate a, Predicate b) { return both(a, b) != Predicate::Never; }
  bool implies(Predicate a, Predicate b) { return without(a, b) == Predicate::Never; }
  /// A simpler condition that agrees with `predicate` wherever `known` holds.
  Predicate given(Predicate predicate, Predicate known);

private:
  using Key = std::tuple<uint32_t, Predicate, Predicate>;

  Predicate node(TermId test, Predicate ifTrue, Predicate ifFalse);
  [[nodiscard]] Predicate side(Predicate predicate, TermId test, bool outcome) const;

  std::vector<Node> nodes_{2};
  llvm::DenseMap<Key, Predicate> unique_;
  llvm::DenseMap<Key, Predicate> chosen_;
  llvm::DenseMap<std::pair<Predicate, Predicate>, Predicate> simplified_;
};

} // namespace cuda_tidy::device
