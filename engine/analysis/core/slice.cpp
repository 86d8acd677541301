#include "engine/analysis/core/slice.h"

#include "engine/ir/arithmetic.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy {
namespace {

constexpr Slice::NodeId unknownNode = 2;
constexpr int deepestTerm = 2000;

bool isStatusTest(const Terms& terms, Term test) {
  while (test.kind == TermKind::Convert || (test.kind == TermKind::Binary && terms.constantOf(test.b)))
    test = terms[test.a];
  return test.type.kind == ScalarType::Status;
}

int rankOf(const Term& term) {
  if (term.kind == TermKind::Builtin)
    return static_cast<BuiltinVariable>(term.number / 3) == BuiltinVariable::ThreadIdx ? 2 : 1;
  return term.kind == TermKind::Iteration ? 3 : 0;
}

bool overflows(Operator operation, int64_t left, int64_t right, int64_t result) {
  switch (operation) {
  case Operator::Add: return __int128{left} + right != result;
  case Operator::Subtract: return __int128{left} - right != result;
  case Operator::Multiply: return __int128{left} * right != result;
  default: return false;
  }
}

} // namespace

Slice::NodeId Slice::add(const Node& node) {
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

Slice::NodeId Slice::addTerm(TermId id) {
  if (const auto known = termNodes_.find(id); known != termNodes_.end()) return known->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Term term = depth_ > deepestTerm ? Term() : terms_[id];
  NodeId node = unknownNode;
  if (term.kind == TermKind::Constant) {
    node = add({.value = term.number});
    constants_.push_back(term.number);
  } else if (term.isVariable()) {
    node = add({.kind = Node::Variable, .term = id});
    variables_.push_back({.term = id, .node = node, .isOutcome = false});
  } else if (term.kind == TermKind::Select) {
    node = add({.kind = Node::Choose,
                .operands = {addPredicate(Predicate(term.number), /*choosesValue=*/true), addTerm(term.a),
                             addTerm(term.b)}});
  } else if (term.kind == TermKind::Binary || term.kind == TermKind::Not || term.kind == TermKind::Convert) {
    const std::array<NodeId, 3> operands{addTerm(term.a), term.b == undefined ? 0 : addTerm(term.b)};
    if (!llvm::is_contained(operands, unknownNode))
      node = add({.kind = Node::Compute, .term = id, .operands = operands});
    if (const int64_t amount = terms_.constantOf(term.b).value_or(0);
        term.kind == TermKind::Binary && amount > 0 && amount < INT32_MAX) {
      if (term.operation == Operator::Remainder) divisors_.push_back(amount);
      if (term.operation == Operator::And) divisors_.push_back(amount + 1);
    }
  }
  return termNodes_[id] = node;
}

Slice::NodeId Slice::addTest(TermId test, bool choosesValue) {
  const Term term = terms_[test];
  // A test of values that external outcomes choose between follows from those outcomes.
  if (!isStatusTest(terms_, term) && (term.has(HasInput | HasUnknown) || addTerm(test) != unknownNode))
    return addTerm(test);
  NodeId& node = outcomeNodes_[test];
  if (node == 0) node = add({.isFree = true, .term = test});
  // Every value that it chooses must see the same outcome.
  if (choosesValue && std::exchange(nodes_[node].isFree, false)) {
    nodes_[node].kind = Node::Variable;
    variables_.push_back({.term = test, .node = node, .isOutcome = true});
  }
  return node;
}

Slice::NodeId Slice::addPredicate(Predicate predicate, bool choosesValue) {
  if (Predicates::isConstant(predicate)) return static_cast<NodeId>(predicate);
  if (const auto known = predicateNodes_.find({predicate, choosesValue}); known != predicateNodes_.end())
    return known->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > deepestTerm) return unknownNode;
  const Predicates::Node top = terms_.predicates[predicate];
  const NodeId node =
      add({.kind = Node::Choose,
           .operands = {addTest(top.test, choosesValue), addPredicate(top.ifTrue, choosesValue),
                        addPredicate(top.ifFalse, choosesValue)}});
  isWalked_.resize(nodes_.size());
  isWalked_[node] = !choosesValue;
  return predicateNodes_[{predicate, choosesValue}] = node;
}

void Slice::arrange() {
  std::ranges::sort(variables_, {}, [&](const Variable& each) {
    return std::pair(each.isOutcome ? 0 : rankOf(terms_[each.term]), each.term);
  });
  for (const auto [index, variable] : llvm::enumerate(variables_)) nodes_[variable.node].level = index + 1;
  levels_.resize(variables_.size() + 1);
  isWalked_.resize(nodes_.size());
  for (const auto [id, node] : llvm::enumerate(nodes_)) {
    if (node.kind != Node::Compute && node.kind != Node::Choose) continue;
    for (const NodeId operand : node.operands) node.level = std::max(node.level, nodes_[operand].level);
    if (!isWalked_[id]) levels_[node.level].nodes.push_back(id);
    if (node.kind == Node::Compute && terms_[node.term].kind == TermKind::Binary &&
        isComparison(terms_[node.term].operation))
      levels_[node.level].comparisons.push_back({node.operands[0], node.operands[1]});
    // A number that is tested as it is.
    const Node& test = nodes_[node.operands[0]];
    if (node.kind == Node::Choose && test.kind != Node::Choose && test.level != 0 &&
        terms_[test.term].type != boolType)
      levels_[test.level].comparisons.push_back({node.operands[0], 0});
  }
  for (llvm::SmallVector<int64_t>* numbers : {&constants_, &divisors_}) {
    llvm::sort(*numbers);
    numbers->erase(llvm::unique(*numbers), numbers->end());
  }
  assign(0, {});
}

Slice::Value Slice::compute(const Node& node) const {
  const auto [a, b, c] =
      std::array{valueOf(node.operands[0]), valueOf(node.operands[1]), valueOf(node.operands[2])};
  if (node.kind == Node::Choose && a) return *a != 0 ? b : c;
  if (node.kind == Node::Choose) return b == c ? b : Value();
  if (!a || !b) return {};
  const Term term = terms_[node.term];
  if (term.kind == TermKind::Not) return *a == 0 ? 1 : 0;
  if (term.kind == TermKind::Convert) return wrap(*a, term.type);
  const Value result =
      fold(term.operation, *a, *b, isComparison(term.operation) ? terms_[term.a].type : term.type);
  return result && term.type.kind == ScalarType::Signed && overflows(term.operation, *a, *b, *result)
             ? Value()
             : result;
}

void Slice::assign(size_t level, Value value) {
  if (level != 0) nodes_[variables_[level - 1].node].value = value;
  for (const NodeId id : levels_[level].nodes) nodes_[id].value = compute(nodes_[id]);
  work += levels_[level].nodes.size() + 1;
}

bool Slice::allows(NodeId condition, size_t level) {
  ++visit_;
  return walk(condition, level);
}

bool Slice::walk(NodeId condition, size_t level) {
  Node& node = nodes_[condition];
  if (node.kind != Node::Choose) return node.value == 1;
  if (std::exchange(node.visit, visit_) == visit_) return node.wasAllowed;
  ++work;
  const auto [first, ifTrue, ifFalse] = node.operands;
  const Node& test = nodes_[first];
  if (test.isFree || test.level > level) return node.wasAllowed = walk(ifTrue, level) || walk(ifFalse, level);
  if (!test.value) return node.wasAllowed = walk(ifTrue, level) && walk(ifFalse, level);
  return node.wasAllowed = walk(*test.value != 0 ? ifTrue : ifFalse, level);
}

} // namespace cuda_tidy
