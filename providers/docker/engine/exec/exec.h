#pragma once

#include <string>

#include "base/error.h"
#include "base/process.h"
#include "engine/api/engine.h"

namespace vprov::docker {

// One command in a container, from its start to its exit status.
class Exec {
 public:
  // `config` is the body of the API's "exec" request. Throws an Error if the container does not run.
  Exec(Engine& engine, const std::string& container, const Json& config, const std::stop_token& stop);

  // A descriptor to watch beside the command's own, and what to do when it is readable.
  struct Watch {
    int fd = -1;
    std::function<void()> ready;
  };
  // Input comes from `read`, which is called when `fd` is readable (at any time, if there is none).
  // An empty answer ends it.
  struct Input {
    int fd = -1;
    std::function<std::string()> read;
  };

  // Moves bytes both ways until the command ends, and returns its exit status.
  int run(Input input, const OutputSink& output, const Watch& watch);
  void resize(int rows, int columns);

  // For a conversation with a command that stays:

  void queue(std::string_view input) { unsent_ += input; }
  // Moves bytes both ways until `done`. False if the command ends first.
  bool exchange(Input input, const OutputSink& output, const Watch& watch, const std::function<bool()>& done);
  // Whether it has neither printed more nor ended.
  bool is_silent() { return tunnel_.receive() == ""; }
  int exit_status();

 private:
  void send_input(Input& input);

  Engine& engine_;
  bool terminal_;
  std::string path_;
  Tunnel tunnel_;
  std::size_t breaks_ = engine_.breaks();
  std::string unsent_;
};

// Why a container that should be running is not, with its last output.
Error not_running(Engine& engine, const std::string& container);

}  // namespace vprov::docker
