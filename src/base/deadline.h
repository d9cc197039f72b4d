#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "base/stop.h"

namespace vprov {

// A stop token that fires when `outer` does, or when the time is up.
class Deadline {
 public:
  Deadline(std::optional<Seconds> limit, const std::stop_token& outer);

  std::stop_token token() const { return source_.get_token(); }
  bool has_passed() const { return passed_; }

 private:
  std::stop_source source_;
  std::atomic<bool> passed_ = false;
  std::stop_callback<std::function<void()>> forward_;
  std::jthread timer_;
};

}  // namespace vprov
