#pragma once

#include "cli/session.h"
#include "plan/request.h"

namespace vprov::cli {

// What `up`, `sync`, `provision`, `reload` and `resume` share: from a validated file to the summary.
class Launch {
 public:
  // Takes the lock, validates the file, and asks the engines how the machines are.
  explicit Launch(Session& session);

  // The machines that the command line names. See select_in_file().
  std::vector<std::string> targets();
  // `mode`, unless the options ask for another.
  plan::Request request(plan::Mode mode, const std::vector<std::string>& machines);

  // Returns the exit status. `resume` is the command that goes on after a failure.
  int run(const plan::Request& request, const std::vector<std::string>& resume);
  // All of `up` and `sync`. Unless they are named, `autostart: false` machines that are down stay down.
  int bring_up(plan::Mode mode);

 private:
  // What triggers call this command.
  std::string action() const;

  Session& session_;
  run::Cluster& cluster_;
};

// The machines in `words`, which must all be in the file. Without words: those that exist or start by
// themselves.
std::vector<std::string> select_in_file(Session& session, const std::vector<std::string>& words);

// `own`, and the options that request() reads: for any run, and for one that starts machines.
std::vector<Option> run_options(std::vector<Option> own);
std::vector<Option> boot_options(std::vector<Option> own);

}  // namespace vprov::cli
