#include "plan/graph.h"

#include <fmt/core.h>

#include <map>

#include "plan/cached_stages.h"
#include "plan/order/topological_sort.h"

namespace vprov::plan {
namespace {

class GraphBuilder {
 public:
  explicit GraphBuilder(const StepOrder& step_order) : step_order_(step_order), all_booted_(add({})) {
    for (const auto* stage : step_order.stages()) {
      const auto barrier = [&] { return add({.stage = stage}); };
      barriers_.push_back({barrier(), barrier(), barrier(), barrier()});
    }
    for (MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) add_machine(machine);
    connect_stages();
    for (MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) {
      if (step_order.is_active(machine)) connect_machine(machine);
    }
    for (NodeId node = 0; node < graph_.nodes.size(); ++node) hand_over(node);
  }

  Graph take() { return std::move(graph_); }

 private:
  struct Barriers {
    NodeId open;      // The stage's own waits are over.
    NodeId written;   // The steps inside its blocks have run everywhere.
    NodeId complete;  // So have the steps that follow them.
    NodeId passable;  // It is complete on a quorum of machines.
  };

  NodeId add(Node node) { return graph_.add(std::move(node)); }
  void wait(NodeId node, NodeId on) { graph_.nodes[node].waits.push_back(on); }
  const Barriers& barriers(const Stage& stage) const { return barriers_[step_order_.index_of(stage)]; }

  void add_machine(MachineIndex machine) {
    auto last = add({.kind = Node::Kind::boot, .at = {machine}});
    graph_.boots.push_back(last);
    const auto& steps = step_order_.steps(machine);
    for (std::size_t position = 0; step_order_.is_active(machine) && position < steps.size(); ++position) {
      const auto* stage = steps[position].stage;
      std::vector waits{last};
      if (stage != nullptr && (position == 0 || steps[position - 1].stage != stage)) {
        waits.push_back(barriers(*stage).open);
        if (stage->batch) waits = {add({Node::Kind::entry, {machine}, stage, waits})};
      }
      last = add({Node::Kind::step, {machine, position}, stage, waits});
      if (steps[position].staged()) last_written_[{stage, machine}] = last;
      if (stage != nullptr && (position + 1 == steps.size() || steps[position + 1].stage != stage)) {
        leave(*stage, last);
      }
    }
    graph_.ends.push_back(last);
  }

  void leave(const Stage& stage, NodeId last_step) {
    wait(barriers(stage).written, last_written_.at({&stage, graph_.nodes[last_step].at.machine}));
    wait(barriers(stage).complete, last_step);
  }

  void connect_stages() {
    auto all_so_far = add({});
    for (const auto* stage : step_order_.stages()) {
      const auto [open, written, complete, passable] = barriers(*stage);
      if (stage->after) {
        for (const auto& mention : *stage->after) wait_for_name(open, mention);
      } else {
        wait(open, all_so_far);
      }

      if (stage->quorum && !step_order_.members(*stage).empty()) {
        graph_.nodes[passable].waits = graph_.nodes[complete].waits;
        graph_.nodes[passable].quorum = stage->quorum;
      } else {
        wait(passable, complete);
      }
      wait(complete, open);  // So that a stage without steps passes its waits on.
      all_so_far = add({.waits = {all_so_far, passable}});
    }
  }

  void connect_machine(MachineIndex machine) {
    const auto boot = graph_.boots[machine];
    const auto& names = step_order_.names();
    wait(all_booted_, boot);
    for (const auto& mention : step_order_.machine(machine).after) wait_for_name(boot, mention);
    for (const auto& link : step_order_.machine(machine).links) {
      wait(boot, graph_.boots[names.machine(link.name)]);
    }

    for (auto node = boot + 1; node <= graph_.ends[machine]; ++node) {
      if (graph_.nodes[node].kind != Node::Kind::step) continue;
      const auto& ordered = step_order_.at(graph_.nodes[node].at);
      for (const auto& source : step_order_.sources_of(machine, ordered))
        wait(node, node_for(source, ordered));
      for (const auto& hook : step_order_.machine(machine).on_error) {
        if (hook.stage == ordered.step->stage && !hook.run_on.empty()) {
          wait(node, graph_.boots[names.machine(hook.run_on)]);
        }
      }
    }
  }

  // The step that runs in another's place takes over its waits.
  void hand_over(NodeId id) {
    auto& node = graph_.nodes[id];
    if (node.kind != Node::Kind::step || !step_order_.at(node.at).left_to) return;
    const auto carrier = graph_.node_of(*step_order_.at(node.at).left_to);
    for (const auto other : std::exchange(node.waits, {carrier})) wait(carrier, other);
  }

  NodeId node_for(const Source& source, const OrderedStep& reader) const {
    if (!source.machine.empty()) {
      return last_written_.at({source.stage, step_order_.names().machine(source.machine)});
    }
    return source.stage == reader.stage ? barriers(*source.stage).written : barriers(*source.stage).complete;
  }

  void wait_for_name(NodeId node, const Mention& mention) {
    const auto target = step_order_.names().awaited(mention);
    if (target.stage != nullptr) wait(node, barriers(*target.stage).passable);
    if (target.machine && step_order_.is_active(*target.machine)) wait(node, graph_.ends[*target.machine]);
    if (target.group != nullptr) wait(node, group_barrier(*target.group));
    if (target.boot) wait(node, all_booted_);
  }

  NodeId group_barrier(const std::vector<std::string>& group) {
    if (const auto found = groups_.find(&group); found != groups_.end()) return found->second;
    const auto barrier = groups_[&group] = add({});
    for (const auto& name : group) {
      if (const auto machine = step_order_.names().machine(name); step_order_.is_active(machine)) {
        wait(barrier, graph_.ends[machine]);
      }
    }
    return barrier;
  }

  const StepOrder& step_order_;
  Graph graph_;
  NodeId all_booted_;
  std::vector<Barriers> barriers_;
  std::map<std::pair<const Stage*, MachineIndex>, NodeId> last_written_;
  std::map<const std::vector<std::string>*, NodeId> groups_;
};

// Nothing for the nodes that users never see.
std::optional<Mention> mention_of(const Node& node, const StepOrder& step_order) {
  if (node.kind == Node::Kind::boot) {
    return Mention{fmt::format("the boot of '{}'", step_order.name(node.at.machine)),
                   step_order.machine(node.at.machine).spec.where};
  }
  if (node.kind == Node::Kind::step) {
    return Mention{fmt::format("a step on '{}'", step_order.name(node.at.machine)),
                   step_order.at(node.at).step->where};
  }
  if (node.stage == nullptr) return std::nullopt;
  return Mention{fmt::format("the stage '{}'", node.stage->name), node.stage->where};
}

[[noreturn]] void throw_loop(const std::vector<NodeId>& loop, const Graph& graph,
                             const StepOrder& step_order) {
  std::vector<Mention> mentions;
  for (const auto node : loop) {
    const auto mention = mention_of(graph.nodes[node], step_order);
    const bool repeated = mention && !mentions.empty() && mentions.back().name == mention->name &&
                          mentions.back().where == mention->where;
    if (mention && !repeated) mentions.push_back(*mention);
  }
  std::string text = "the plan has a cycle:";
  for (const auto& [name, where] : mentions) {
    text += fmt::format("\n    {} ({}) waits for", name, where.str());
  }
  throw Error(mentions.front().where, fmt::format("{}\n    {}", text, mentions.front().name),
              "Remove one of these waits. A step that reads a stage's output belongs in a later stage.");
}

Sorted sort_graph(const Graph& graph) {
  std::vector<std::vector<NodeId>> waits;
  waits.reserve(graph.nodes.size());
  for (const auto& node : graph.nodes) {
    waits.push_back(node.waits);
    waits.back().insert(waits.back().end(), node.follows.begin(), node.follows.end());
  }
  return sort_by_waits(waits);
}

}  // namespace

NodeId Graph::add(Node node) {
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

NodeId Graph::node_of(StepId step) const {
  auto id = boots[step.machine] + 1 + step.position;
  while (nodes[id].kind != Node::Kind::step || nodes[id].at != step) ++id;
  return id;
}

Graph build_graph(const StepOrder& step_order) {
  auto graph = GraphBuilder(step_order).take();
  sorted_nodes(graph, step_order);  // Throws if there is a loop.
  hold_boots_for_images(graph, step_order);
  return graph;
}

bool has_cycle(const Graph& graph) {
  return !sort_graph(graph).loop.empty();
}

std::vector<NodeId> sorted_nodes(const Graph& graph, const StepOrder& step_order) {
  auto sorted = sort_graph(graph);
  if (!sorted.loop.empty()) throw_loop(sorted.loop, graph, step_order);
  return std::move(sorted.order);
}

}  // namespace vprov::plan
