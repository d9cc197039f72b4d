#pragma once

#include <list>

#include "plan/schedule.h"
#include "run/performance.h"
#include "run/timeline.h"
#include "run/workers.h"

namespace vprov::run {

// Executes one graph. The calling thread decides; workers talk to engines and guests, and write the state.
class Runner {
 public:
  Runner(const plan::Request& request, const plan::Graph& graph, Situation& situation, Cluster& cluster);

  Summary run();
  // How many of the graph's steps `sync` would still run for their own sake.
  std::size_t count_changed();

 private:
  // A failed step whose stage has `on_error` blocks.
  struct Incident {
    plan::NodeId node;
    Failure failure;
    std::vector<const Hook*> hooks;
    std::set<plan::MachineIndex> machines;
    bool recoverable = false;
  };

  void start_boot(plan::NodeId node);
  void start_step(plan::NodeId node);
  void end_step(plan::NodeId node, const Outcome& outcome);
  void finish(plan::NodeId node, bool succeeded);

  void start_hooks();
  void start_hooks_of(const Incident& incident);
  void record_recovery(plan::StepId failed, const Outcome& outcome, bool sensitive);

  Assignment assignment_for(plan::StepId id) const;
  Files stored_outputs(const Record& record) const;
  plan::Achievement achievement_of(const Action& action, Fingerprint fingerprint, const Files& outputs) const;

  const plan::Request& request_;
  const plan::Graph& graph_;
  Situation& situation_;
  const plan::Outline& outline_;
  Cluster& cluster_;
  plan::Judge judge_;
  plan::Schedule schedule_;
  Masker masker_;
  Timeline timeline_;
  std::list<Incident> incidents_;
  Summary summary_;
  Workers workers_;  // Last, so that they end first.
};

}  // namespace vprov::run
