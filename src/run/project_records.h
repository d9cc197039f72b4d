#pragma once

#include <mutex>

#include "plan/values.h"
#include "run/project_inputs.h"
#include "steps/resolve.h"

namespace vprov::run {

// The records of all machines, lined up with today's file, and the values that follow from them.
// While workers run, whoever uses any of it holds lock(), except for the `store` functions, which take it.
class ProjectRecords {
 public:
  ProjectRecords(const plan::StepOrder& step_order, Cluster& cluster, const std::set<std::string>& created);
  ProjectRecords(const ProjectRecords&) = delete;
  ProjectRecords& operator=(const ProjectRecords&) = delete;

  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  const plan::StepOrder& step_order() const { return step_order_; }
  const plan::RecordsByMachine& all() const { return all_; }
  const StepRecord& record(plan::StepId step) const { return all_[step.machine].record(step.position); }
  ProjectInputs& inputs() { return inputs_; }
  plan::Values& values() { return values_; }
  ResolvedStep resolve(const Step& step, Files* large_inputs = nullptr) {
    return resolve_step(step, step_order_.project(), values_, inputs_.files(), large_inputs);
  }
  // The same, with what the step takes from its stage.
  ResolvedStep resolve(const plan::OrderedStep& ordered, Files* large_inputs = nullptr);
  void read_addresses();
  // A record from before 0.4.0 does not say what was at its script's URL. What is there now is taken for
  // that.
  void note_first_downloads(const std::map<std::string, std::string>& downloads);

  void begin(plan::StepId step, plan::StepStart start);
  void succeed(plan::StepId step, plan::StepOutputs outputs);
  void fail(plan::StepId step);
  void update_provisioned(plan::MachineIndex machine) { all_[machine].update_provisioned(); }

  // Writes what has changed for the machine.
  void store(plan::MachineIndex machine);
  // Also writes what today's file changes about the histories: hooks, moved steps, names and options.
  // Not while workers run.
  void store_all();

 private:
  void attach_hooks(plan::MachineIndex machine);
  void store_one(plan::MachineIndex machine);

  const plan::StepOrder& step_order_;
  Cluster& cluster_;
  ProjectInputs inputs_;
  Histories others_;  // Of the machines that have left the file.
  std::uint64_t sequence_;
  plan::RecordsByMachine all_;
  plan::Values values_;
  bool orphans_outdated_ = false;
  std::vector<plan::MachineIndex> with_orphans_;  // Once they are outdated.
  std::mutex mutex_;
  std::vector<std::mutex> file_mutexes_;  // By machine. Taken before the other.
};

// The stored outputs of a record, and back.
Files load_outputs(const StepRecord& record, const Store& store);
std::map<std::string, BlobId> store_outputs(const Files& outputs, const Store& store);

}  // namespace vprov::run
