#pragma once

#include "ops/run_plan.h"

namespace vprov::ops {

// A snapshot of the whole cluster, to which it goes back for each test.
class Isolation {
 public:
  Isolation(Session& session, RunOptions options) : session_(session), options_(std::move(options)) {}

  // One that a killed vprov has left stays, since it may be all that is left of the cluster as it was.
  void save();
  // Both throw StepsFailed if the machines do not come back.
  void begin_test();
  // Undoes the last test, and removes the snapshot, unless the disks could not be restored from it.
  void end();

 private:
  RunResult restore();
  std::string free_name() const;
  // Those of `machines` that the snapshot still holds.
  Selectors held(const Selectors& machines) const;

  Session& session_;
  RunOptions options_;
  std::string name_;
  Selectors running_;
  Selectors stopped_;
  bool used_ = false;  // A test has had the cluster since its last restore.
};

// Throws StepsFailed unless the run has succeeded.
void require_success(const RunResult& result);

}  // namespace vprov::ops
