#pragma once

#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "plan/name_index.h"

namespace vprov::plan {

using StageIndex = std::size_t;  // Into StepOrder::stages().

struct StepId {
  MachineIndex machine = 0;
  std::size_t position = 0;  // Into StepOrder::steps(machine).
  auto operator<=>(const StepId&) const = default;
};

// A step, with the stage whose waits it shares.
struct OrderedStep {
  const Step* step = nullptr;
  const Stage* stage = nullptr;   // Null for a leading step.
  std::optional<StepId> left_to;  // The equal step that runs in its place.

  // False for a leading step, and for one that only follows a stage from outside its block.
  bool staged() const { return !step->stage.empty(); }
  Step::Run run() const { return left_to ? Step::Run::never : step->run; }
  // Gives a copy of the step the retries and the timeout of its stage, unless it has its own.
  void apply_stage_options(Step& copy) const {
    if (stage == nullptr || !staged()) return;
    if (!copy.retries) copy.retries = stage->retries;
    if (!copy.timeout) copy.timeout = stage->timeout;
  }
};

// What a step is called in front of users. Never its script, which may hold secrets.
std::string label_of(const Step& step);

// The outputs that a step reads, and the stages that it watches.
struct Source {
  const Stage* stage = nullptr;
  std::string machine;  // Empty: all of the stage's.
  Location where;
};

// The order of a project's stages, and of each machine's steps.
class StepOrder {
 public:
  // `present` names the machines that are created or targeted. Throws every problem with names and order.
  StepOrder(const Project& project, const std::set<std::string>& present);

  const Project& project() const { return project_; }
  const NameIndex& names() const { return names_; }
  std::size_t machine_count() const { return steps_.size(); }
  const Machine& machine(MachineIndex index) const { return project_.machines[index]; }
  const std::string& name(MachineIndex index) const { return machine(index).spec.name; }

  const std::vector<const Stage*>& stages() const { return stages_; }
  StageIndex index_of(const Stage& stage) const { return places_[&stage - project_.stages.data()]; }
  // A machine's steps in the order that they run.
  const std::vector<OrderedStep>& steps(MachineIndex machine) const { return steps_[machine]; }
  const OrderedStep& at(StepId id) const { return steps_[id.machine][id.position]; }
  // The positions of the machine's steps that stand in `stage`, or follow it.
  std::ranges::iota_view<std::size_t, std::size_t> span(MachineIndex machine, const Stage& stage) const;
  // Those of them that stand inside its blocks.
  std::vector<std::size_t> positions(MachineIndex machine, const Stage& stage) const;

  // False for an `autostart: false` machine that is neither created, targeted nor referenced.
  bool is_active(MachineIndex machine) const { return active_[machine]; }
  // The active machines that have steps in `stage`, in definition order.
  const std::vector<MachineIndex>& members(const Stage& stage) const { return members_[index_of(stage)]; }

  // The staged steps with this kind of sharing that are equal, each set in definition order.
  std::vector<std::vector<StepId>> equal_steps(Step::Sharing sharing) const;

  // What must be there before a step starts: its own sources, and those of its stage's `on_error` steps.
  std::vector<Source> sources_of(MachineIndex machine, const OrderedStep& ordered) const;

 private:
  void place_steps(Findings& findings);
  void order_stages();
  std::size_t rank(const OrderedStep& ordered) const {
    return ordered.stage == nullptr ? 0 : index_of(*ordered.stage) + 1;
  }
  void activate(const std::set<std::string>& present);
  void gather_members();
  void drop_inactive_members(Findings& findings);
  void leave_steps_to_one_machine(Findings& findings);
  void add_sources(const Step& step, std::vector<Source>& sources) const;

  const Project& project_;
  NameIndex names_;
  std::vector<const Stage*> stages_;
  std::vector<StageIndex> places_;  // By written order.
  std::vector<std::vector<OrderedStep>> steps_;
  std::vector<bool> active_;
  std::vector<std::vector<MachineIndex>> members_;
};

}  // namespace vprov::plan
