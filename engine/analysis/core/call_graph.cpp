#include "engine/analysis/core/call_graph.h"

#include <llvm/ADT/SCCIterator.h>

namespace cuda_tidy {
namespace {

struct Node {
  const Routine* routine = nullptr;
  llvm::SmallVector<const Node*, 2> callers;
};

struct Traits {
  using NodeRef = const Node*;
  using ChildIteratorType = const Node* const*;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM looks these up by name
  static ChildIteratorType child_begin(NodeRef node) { return node->callers.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->callers.end(); }
  // NOLINTEND(readability-identifier-naming)
};

} // namespace

CallGraph::CallGraph(Analyses& analyses) : componentOf_(analyses.program().routines().size()) {
  const Program& program = analyses.program();
  std::vector<Node> nodes(program.routines().size());
  Node entry;
  for (const auto [routine, node] : llvm::zip(program.routines(), nodes)) {
    node.routine = &routine;
    entry.callers.push_back(&node);
    for (const Site use : llvm::concat<const Site>(routine.callers, routine.references))
      node.callers.push_back(&nodes[use.routine->id]);
    for (const Site call : program.onlyCandidateCalls(routine))
      node.callers.push_back(&nodes[call.routine->id]);
  }
  for (auto component = llvm::scc_iterator<const Node*, Traits>::begin(&entry); component->front() != &entry;
       ++component) {
    components_.emplace_back();
    for (const Node* node : *component) {
      componentOf_[node->routine->id] = components_.size();
      components_.back().push_back(node->routine);
    }
  }
}

} // namespace cuda_tidy
