#include "base/deadline.h"

#include <condition_variable>
#include <mutex>

namespace vprov {

Deadline::Deadline(std::optional<Seconds> limit, const std::stop_token& outer)
    : forward_(outer, [this] { source_.request_stop(); }) {
  if (!limit) return;
  timer_ = std::jthread([this, limit](const std::stop_token& dismissed) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    constexpr Seconds forever(1e9);  // Anything longer would overflow the clock.
    std::condition_variable_any().wait_for(lock, dismissed, std::min(*limit, forever), [] { return false; });
    if (dismissed.stop_requested()) return;
    passed_ = true;
    source_.request_stop();
  });
}

}  // namespace vprov
