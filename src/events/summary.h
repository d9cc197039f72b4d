#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/stop.h"

namespace vprov {

struct Failure {
  std::string machine;
  std::string stage;
  std::string work;  // The step's label, or "boot".
  Location where;
  std::vector<Problem> causes;
  std::vector<std::string> last_lines;
  std::string log_file;
  int exit_status = 1;  // A trigger's `abort` chooses its own.
};

// A piece of work that ran, in seconds since the run began.
struct Span {
  std::string machine;
  std::string stage;
  std::string work;
  Seconds start{};
  Seconds end{};
};

// How a run ended.
struct Summary {
  std::vector<Failure> failures;
  bool interrupted = false;
  std::size_t steps_run = 0;
  std::size_t steps_blocked = 0;  // Never reached, because of a failure.
  std::size_t steps_changed = 0;  // Left for `sync` to run.
  std::vector<Span> stages;       // From each stage's first start to its last end.
  std::vector<Span> longest_chain;
  Seconds took{};

  bool succeeded() const { return failures.empty() && !interrupted; }
};

}  // namespace vprov
