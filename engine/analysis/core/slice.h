#pragma once

#include "engine/analysis/core/terms.h"

namespace cuda_tidy {

/// Some terms and predicates with all that they rest on, laid out to be evaluated many times. Its variables
/// are put in order, and each node is on the level of the last variable that it depends on.
class Slice {
public:
  using NodeId = uint32_t;
  using Value = std::optional<int64_t>;

  struct Variable {
    TermId term;
    NodeId node;
    /// It is the outcome of a test of something external, not the term's value.
    bool isOutcome;
  };
  /// A comparison of two numbers.
  struct Comparison {
    NodeId left;
    NodeId right;
  };

  explicit Slice(const Terms& terms) : terms_(terms) {}

  NodeId addTerm(TermId term);
  NodeId addCondition(Predicate predicate) { return addPredicate(predicate, /*choosesValue=*/false); }
  /// Ends the adding. Inputs come first, then a block, a thread and iterations.
  void arrange();

  [[nodiscard]] size_t size() const { return nodes_.size(); }
  /// Variable i is on level i + 1.
  [[nodiscard]] llvm::ArrayRef<Variable> variables() const { return variables_; }
  [[nodiscard]] llvm::ArrayRef<Comparison> comparisonsOn(size_t level) const {
    return levels_[level].comparisons;
  }
  /// The constants in it, and those among them that something is divided by.
  [[nodiscard]] llvm::ArrayRef<int64_t> constants() const { return constants_; }
  [[nodiscard]] llvm::ArrayRef<int64_t> divisors() const { return divisors_; }

  /// Gives the level's variable a value, and evaluates the level.
  void assign(size_t level, Value value);
  /// Nothing if it rests on something unknown, or on an overflow of a signed number.
  [[nodiscard]] Value valueOf(NodeId node) const { return nodes_[node].value; }
  /// Whether the condition can still hold, once the variables up to `level` have values. With all of them, it
  /// does hold, for some outcome of its external tests.
  bool allows(NodeId condition, size_t level);

  /// The nodes that were evaluated.
  size_t work = 0;

private:
  struct Node {
    enum Kind : uint8_t { Fixed, Variable, Compute, Choose };
    Kind kind = Fixed;
    /// An external test that can go either way.
    bool isFree = false;
    uint32_t level = 0;
    TermId term = undefined;
    /// The operands; for Choose, the test and its two outcomes.
    std::array<NodeId, 3> operands{};
    Value value;
    uint32_t visit = 0;
    bool wasAllowed = false;
  };
  struct Level {
    llvm::SmallVector<NodeId> nodes;
    llvm::SmallVector<Comparison> comparisons;
  };

  NodeId add(const Node& node);
  NodeId addTest(TermId test, bool choosesValue);
  NodeId addPredicate(Predicate predicate, bool choosesValue);
  [[nodiscard]] Value compute(const Node& node) const;
  bool walk(NodeId condition, size_t level);

  const Terms& terms_;
  /// The first three are false, true and unknown.
  std::vector<Node> nodes_{{.value = 0}, {.value = 1}, {}};
  llvm::DenseMap<TermId, NodeId> termNodes_;
  llvm::DenseMap<TermId, NodeId> outcomeNodes_;
  llvm::DenseMap<std::pair<Predicate, unsigned>, NodeId> predicateNodes_;
  /// The Choose nodes that only conditions use, which are walked and not evaluated.
  std::vector<bool> isWalked_;
  llvm::SmallVector<Variable> variables_;
  std::vector<Level> levels_;
  llvm::SmallVector<int64_t> constants_;
  llvm::SmallVector<int64_t> divisors_;
  uint32_t visit_ = 0;
  int depth_ = 0;
};

} // namespace cuda_tidy
