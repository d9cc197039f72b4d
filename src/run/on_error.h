#pragma once

#include <set>

#include "plan/changes/dirty_check.h"
#include "run/project_records.h"

namespace vprov::run {

// A failed step, and its stage's `on_error` blocks.
class OnErrorRun {
 public:
  OnErrorRun(plan::StepId failed, Failure failure, ProjectRecords& records);

  bool has_hooks() const { return !hooks_.empty(); }
  bool may_recover() const;
  // All that the hooks need to themselves.
  const std::set<plan::MachineIndex>& machines() const { return machines_; }

  // On a worker. If a hook makes the failure good, records the stage as done.
  void run(Cluster& cluster, plan::DirtyCheck& dirty_check);
  bool has_recovered() const { return recovered_; }

  // What is left to report.
  std::vector<Failure> failures() const;

 private:
  struct HookRun {
    const Hook* hook;
    StepResult result;
  };

  StepResult run_hook(const Hook& hook, Cluster& cluster);
  void record_recovery(const HookRun& recovery, const Store& store, plan::DirtyCheck& dirty_check);

  plan::StepId failed_;
  Failure failure_;
  ProjectRecords& records_;
  std::vector<HookRun> hooks_;
  std::set<plan::MachineIndex> machines_;
  bool recovered_ = false;
};

}  // namespace vprov::run
