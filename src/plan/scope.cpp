#include "plan/scope.h"

#include <algorithm>
#include <map>

namespace vprov::plan {
namespace {

class Narrowing {
 public:
  Narrowing(Graph& graph, const Request& request, const Outline& outline, const Ledger& ledger)
      : graph_(graph), request_(request), outline_(outline), ledger_(ledger) {}

  void include_what_targets_need() {
    for (auto& node : graph_.nodes) node.included = false;
    for (const auto& name : request_.targets) {
      const auto machine = outline_.names().machine(name);
      include(request_.mode == Mode::boot ? graph_.boots[machine] : graph_.ends[machine]);
    }
    while (!pending_.empty()) {
      auto& node = graph_.nodes[pending_.back()];
      pending_.pop_back();
      node.quorum ? include_quorum(node) : include_waits(node);
    }
  }

 private:
  void include(NodeId node) {
    if (!std::exchange(graph_.nodes[node].included, true)) pending_.push_back(node);
  }

  void include_waits(const Node& node) {
    for (const auto other : node.waits) {
      const bool own_machine =
          node.kind != Node::Kind::gate && node.at.machine == graph_.nodes[other].at.machine;
      if (own_machine || !is_kept(other)) include(other);
    }
  }

  // Machines that do not exist yet are brought only if the others are too few.
  void include_quorum(Node& gate) {
    const auto kept = std::erase_if(gate.waits, [&](NodeId other) { return is_kept(other); });
    *gate.quorum -= std::min(*gate.quorum, kept);
    std::ranges::stable_partition(gate.waits, [&](NodeId other) { return is_present(other); });
    for (std::size_t count = 0; const auto other : gate.waits) {
      if (count++ < *gate.quorum || is_present(other)) include(other);
    }
  }

  bool is_present(NodeId node) const {
    const auto& name = outline_.name(graph_.nodes[node].at.machine);
    return request_.targets.contains(name) || request_.created.contains(name);
  }

  // A step whose record has outlived its machine is no reason to build that machine again.
  bool is_kept(NodeId id) const {
    const auto& node = graph_.nodes[id];
    return node.kind == Node::Kind::step && !is_present(id) &&
           ledger_[node.at.machine].is_finished(node.at.position);
  }

  Graph& graph_;
  const Request& request_;
  const Outline& outline_;
  const Ledger& ledger_;
  std::vector<NodeId> pending_;
};

void line_up_batches(Graph& graph) {
  std::map<const Stage*, std::optional<NodeId>> last_entry;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    auto& node = graph.nodes[id];
    if (node.included && node.kind == Node::Kind::entry)
      node.follows = std::exchange(last_entry[node.stage], id);
  }
}

// Definition order, but for machines whose boot is held until later ones are done.
void line_up_leading_steps(Graph& graph, const Outline& outline) {
  const auto is_leading = [&](NodeId id) {
    const auto& node = graph.nodes[id];
    return node.included && node.kind == Node::Kind::step && node.stage == nullptr;
  };
  std::optional<NodeId> last;
  for (const auto id : sorted_nodes(graph, outline)) {
    if (!is_leading(id) || graph.nodes[id].at.position != 0) continue;
    graph.nodes[id].follows = std::exchange(last, id);
    while (*last < graph.ends[graph.nodes[id].at.machine] && is_leading(*last + 1)) ++*last;
  }
}

}  // namespace

Graph graph_for(const Request& request, const Outline& outline, const Ledger& ledger) {
  auto graph = build_graph(outline);
  Narrowing(graph, request, outline, ledger).include_what_targets_need();
  line_up_batches(graph);
  if (!request.parallel) line_up_leading_steps(graph, outline);
  sorted_nodes(graph, outline);
  return graph;
}

}  // namespace vprov::plan
