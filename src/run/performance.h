#pragma once

#include "events/summary.h"
#include "run/cluster.h"
#include "run/guest_script.h"
#include "run/masker.h"
#include "run/situation.h"

namespace vprov::run {

// Where and as what an action runs.
struct Assignment {
  std::string machine;
  std::string stage;
  std::string subject;  // For a hook: the machine that failed or is going.
  std::string label;
  std::string attempt;
  std::string log;  // Relative to the state folder.
  Files outputs;    // What it wrote before.
};

struct Outcome {
  Files outputs;
  std::optional<Failure> failure;
  bool interrupted = false;

  bool succeeded() const { return !failure && !interrupted; }
};

// Runs an action to its end, with its retries and its timeout, and reports it. For a worker; does not throw.
Outcome perform(const Action& action, const Assignment& assignment, Cluster& cluster, Masker& masker);

// Runs a hook's actions in turn, each starting with the outputs of the one before, until one fails.
Outcome perform_hook(const std::vector<Action>& actions, const std::string& kind, Assignment assignment,
                     Cluster& cluster, Masker& masker);

// Tells the masker of every stored secret.
void recall_secrets(const Store& store, Masker& masker);

// The step types that vprov can run.
const std::vector<std::string>& step_types();

}  // namespace vprov::run
