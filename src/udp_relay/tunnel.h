#pragma once

#include <poll.h>

#include <chrono>
#include <functional>

#include "base/files.h"
#include "udp_relay/frames.h"

namespace vprov::udp {

// A command that runs vprov-udp-outlet elsewhere. If it ends, it is started again.
class Tunnel {
 public:
  // `command` is shell code. It gets `first_input` before any frame.
  Tunnel(std::string command, std::string first_input);

  // Returns once the outlet has answered, and throws if the command ends instead.
  void open();
  // Never waits. What does not fit is dropped.
  void send(const Frame& frame);

  pollfd to_watch() const;
  // Call it when that has an event, and after `pause` if it has no descriptor.
  static constexpr std::chrono::milliseconds pause{2000};
  void serve(const std::function<void(const Frame&)>& on_answer);

 private:
  void start();

  std::string command_;
  std::string first_input_;
  Fd socket_;  // The command's input and output.
  std::chrono::steady_clock::time_point started_;
  bool is_greeted_ = false;
  std::string before_greeting_;
  std::string unsent_;
  std::string held_back_;  // Until the greeting.
  FrameReader reader_;
};

}  // namespace vprov::udp
