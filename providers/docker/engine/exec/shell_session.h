#pragma once

#include <string>

#include "engine/exec/exec.h"

namespace vprov::docker {

// A shell of root's in a container, which runs one script after another. The engine takes several times as
// long to start an exec as a short step takes to run.
class ShellSession {
 public:
  static constexpr std::size_t max_input = 32 << 10;  // It travels as shell code.

  explicit ShellSession(std::unique_ptr<Exec> shell);
  ~ShellSession();
  ShellSession(const ShellSession&) = delete;
  ShellSession& operator=(const ShellSession&) = delete;

  // Runs `code` in a subshell, without input. Otherwise as Guest::execute.
  int run(const std::string& code, const OutputSink& output, const std::stop_token& stop);
  // Not if a script has left a process behind, which would share the next one's streams and process group, or
  // may have changed root's home or groups.
  bool is_reusable();

 private:
  std::unique_ptr<Exec> shell_;
  bool fresh_ = false;
};

}  // namespace vprov::docker
