#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "events/summary.h"
#include "model/project.h"
#include "script/guest_script.h"

namespace vprov {

// A step with its script and its values filled in, so that it no longer needs the project.
struct ResolvedStep {
  Step step;
  std::vector<std::string> secrets;
  std::vector<std::string> reads;
  // If it is sensitive: the references that take values from its stage, by index.
  std::map<std::size_t, Reference> takers;
};

// One time limit for several steps. Its deadline includes Ctrl-C.
struct SharedTimeout {
  SharedTimeout(double limit, const std::stop_token& stop) : seconds(limit), deadline(Seconds(limit), stop) {}

  double seconds;
  Deadline deadline;
};

// Where and as what a step runs.
struct StepContext {
  std::string machine;  // Empty for a trigger around a whole command.
  std::string stage;
  std::string subject;                // For a hook: the machine that failed or is going.
  std::vector<std::string> machines;  // All of its machines, if one run serves several.
  std::string label;
  std::string attempt;
  std::string log;                               // Relative to the state folder. Empty: none.
  Files outputs;                                 // What it wrote before.
  Files large_inputs;                            // Those of its `inputs:` that are not among its options.
  std::map<std::string, std::string> variables;  // Besides those that every step gets.
  const SharedTimeout* shared_timeout = nullptr;
  std::function<void(const std::string&)> on_download;  // Is shown a script from a URL before that runs.
};

struct StepResult {
  Files outputs;
  std::set<std::string> untouched;  // Those of them that it started with, and has not written to.
  std::optional<Failure> failure;
  std::set<std::string> spared;  // The machines of a shared job that the failure does not concern.
  bool interrupted = false;

  bool succeeded() const { return !failure && !interrupted; }
};

}  // namespace vprov
