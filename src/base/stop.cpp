#include "base/stop.h"

#include <sys/eventfd.h>

#include <condition_variable>
#include <mutex>

#include "base/error.h"

namespace vprov {

void pause_for(Seconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  if (stop.stop_requested()) throw Cancelled();
}

StopSignal::StopSignal(const std::stop_token& stop)
    : fd_(::eventfd(0, EFD_CLOEXEC)), callback_(stop, [this] { ::eventfd_write(fd_.get(), 1); }) {
  if (!fd_) throw_errno("cannot create an eventfd");
}

}  // namespace vprov
