#include "state/lock_holder.h"

#include <sys/stat.h>

#include <fstream>

#include "base/formats/proc_tables.h"

namespace vprov {

LockHolder LockHolder::of(const Store& store) {
  const auto file = store.folder() / "lock";
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return {};
  auto note = read_file(file);
  std::ifstream locks("/proc/locks");
  return {std::move(note), lists_lock_on(locks, status.st_ino)};
}

}  // namespace vprov
