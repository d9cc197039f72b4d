#pragma once

#include <optional>
#include <set>

#include "plan/changes/fingerprint.h"
#include "plan/graph.h"
#include "plan/request.h"

namespace vprov::plan {

// What to make of a value that is not known yet. Only a dry run meets one.
enum class Unknowns { changed, unchanged };

// Decides, when a node's waits are over, whether it has anything to do.
class DirtyCheck {
 public:
  // Throws if a step that is needed cannot run, because its machine is down and may not be started.
  DirtyCheck(const Request& request, const StepOrder& step_order, const Graph& graph,
             const RecordsByMachine& all_records, Values& values, PlanInputs& inputs,
             Unknowns unknowns = Unknowns::changed);

  const Request& request() const { return request_; }
  const StepOrder& step_order() const { return step_order_; }
  const RecordsByMachine& all_records() const { return all_records_; }

  // Why the node must run, in users' words, or nothing.
  std::optional<std::string> reason_to_run(NodeId node);
  // Whether it is a finished wait, which repeats before the steps that depend on it.
  bool is_repeatable_wait(NodeId node) const;
  // Why `sync` would run the step for its own sake, or nothing.
  std::optional<std::string> change_of(StepId step);
  Fingerprint fingerprint(StepId step);

  // A hook has made good the failure of this step, and stands in for the rest of its stage.
  void skip_rest_of_stage(StepId failed);
  // The step has just come with its machine's image, and so counts as run by this command.
  void note_cached(StepId step) { cached_.insert(step); }

 private:
  bool is_excluded(StepId step) const;
  bool is_target(MachineIndex machine) const;
  bool is_reachable(MachineIndex machine) const;
  std::optional<std::string> reason_for_step(NodeId node);
  bool has_work_in(const Stage& stage, MachineIndex machine);
  std::optional<std::string> why_unfinished(StepId step) const;
  bool needs_its_waits(const Node& node) const;
  void find_prerequisites();
  void refuse_unreachable_steps() const;

  const Request& request_;
  const StepOrder& step_order_;
  const Graph& graph_;
  const RecordsByMachine& all_records_;
  Values& values_;
  PlanInputs& inputs_;
  Unknowns unknowns_;
  std::vector<bool> needed_;  // By node: an unfinished first provisioning depends on it.
  std::vector<std::optional<const Stage*>> entered_;  // By machine: where a step was last told to run.
  std::set<std::pair<MachineIndex, const Stage*>> recovered_;
  std::set<StepId> cached_;
};

}  // namespace vprov::plan
