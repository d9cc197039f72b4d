#pragma once

#include "run/action.h"
#include "run/cluster.h"
#include "run/guest_script.h"
#include "run/step_log.h"

namespace vprov::run {

// One try at an action.
struct Attempt {
  const Step& step;
  const Assignment& assignment;
  Cluster& cluster;
  StepLog& log;
  std::stop_token stop;

  Guest& guest() const { return cluster.guest(assignment.machine); }
  EventTask task() const { return {cluster.outside().listener, assignment.machine, stop}; }
};

// How an attempt ended, if it ran to its end. If it could not, it throws.
struct Verdict {
  Files outputs;
  std::vector<Problem> problems;
  std::set<std::string> spared;
  int exit_status = 1;
};

Verdict attempt_script(const Attempt& attempt);  // `shell` and `host`
Verdict attempt_wait(const Attempt& attempt);
Verdict attempt_in_ruby(const Attempt& attempt);

// The script that `step`'s options describe, with the variables that every step gets.
GuestScript script_for(const Step& step, const Attempt& attempt);
std::map<std::string, std::string> variables_for(const Assignment& assignment);

}  // namespace vprov::run
