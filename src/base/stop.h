#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

#include "base/files.h"

namespace vprov {

using Seconds = std::chrono::duration<double>;

// Sleeps, or throws Cancelled as soon as `stop` fires.
void pause_for(Seconds duration, const std::stop_token& stop);

// A descriptor that becomes readable when `stop` fires, for use in poll(2).
class StopSignal {
 public:
  explicit StopSignal(const std::stop_token& stop);
  int fd() const { return fd_.get(); }

 private:
  Fd fd_;
  std::stop_callback<std::function<void()>> callback_;
};

}  // namespace vprov
