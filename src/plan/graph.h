#pragma once

#include <optional>
#include <vector>

#include "plan/order/step_order.h"

namespace vprov::plan {

using NodeId = std::size_t;

struct Node {
  enum class Kind {
    boot,
    step,
    entry,           // A machine takes its place in a stage with `batch:`.
    question,        // Before any does, each is asked the stage's `last:`.
    after_triggers,  // A machine is through, and its `after` triggers run.
    barrier,         // Joins many waits into one, so that edges grow with steps and not with their square.
  };

  Kind kind = Kind::barrier;
  StepId at;                     // All but barriers have a machine; only steps have a position.
  const Stage* stage = nullptr;  // Null outside the stages.
  std::vector<NodeId> waits;
  std::optional<std::size_t> quorum;  // So many of `waits` are enough.
  // These only keep an order: they bring no machine up, and repeat no wait.
  std::vector<NodeId> follows;
  std::optional<NodeId> shared_job;  // Steps with the same one run as one job.
  bool leaves_batch = false;
  bool included = true;  // False for what a run does not need. Waits for such a node do not count.
};

// Everything that could run, and what each thing waits for.
struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> boots;  // By machine.
  std::vector<NodeId> ends;   // By machine: its last step, or else its boot.

  NodeId add(Node node);
  NodeId node_of(StepId step) const;
};

// Leaves out inactive machines' steps. Throws an Error that prints the loop, if there is one.
Graph build_graph(const StepOrder& step_order);

bool has_cycle(const Graph& graph);

// The nodes, each behind all that it waits for or follows. Throws like build_graph.
std::vector<NodeId> sorted_nodes(const Graph& graph, const StepOrder& step_order);

}  // namespace vprov::plan
