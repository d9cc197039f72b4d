#include "cache/index/lock.h"

#include <fcntl.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/formats/digest.h"
#include "base/stop.h"

namespace vprov::cache {

fs::path cache_folder() {
  return data_home() / "cache";
}

// Each name has one byte of an empty file.
std::optional<Lock> Lock::try_take(const std::string& name, Mode mode) {
  make_private_folder(cache_folder());
  const auto file = cache_folder() / "locks";
  auto fd = open_file(file, O_RDWR | O_CREAT);
  struct flock range {};
  range.l_type = mode == Mode::shared ? F_RDLCK : F_WRLCK;
  range.l_start = std::stoll(hex_digest(name).substr(0, 15), nullptr, 16);
  range.l_len = 1;
  if (::fcntl(fd.get(), F_OFD_SETLK, &range) == 0) return Lock(std::move(fd));
  if (errno != EAGAIN && errno != EACCES) throw_errno("cannot lock " + file.string());
  return std::nullopt;
}

// A blocking call could not be interrupted.
Lock Lock::wait_for(const std::string& name, Mode mode, const std::string& excuse, Task& task) {
  for (bool first = true;; first = false) {
    if (auto lock = try_take(name, mode)) return std::move(*lock);
    if (first && !excuse.empty()) task.say(excuse);
    pause_for(Seconds(0.05), task.stop());
  }
}

}  // namespace vprov::cache
