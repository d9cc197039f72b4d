#include "switch/lock.h"

#include <fcntl.h>
#include <sys/file.h>

namespace vprov::libvirt {

Fd try_lock_switch(const fs::path& folder) {
  auto lock = open_file(folder, O_RDONLY | O_DIRECTORY);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return {};
  return lock;
}

}  // namespace vprov::libvirt
