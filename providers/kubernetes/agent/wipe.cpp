#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "agent.h"

namespace vprov::agent {
namespace {

// By descriptors, so that no link is followed and no path is too long.
void remove_tree(int parent, const std::string& name) {
  if (::unlinkat(parent, name.c_str(), 0) == 0 || errno == ENOENT) return;
  if (errno != EISDIR) check(-1, "remove " + name);
  const int fd = ::openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  DIR* folder = ::fdopendir(fd);
  if (folder == nullptr) ::err(1, "cannot open %s", name.c_str());
  while (const auto* entry = ::readdir(folder)) {
    const std::string child = static_cast<const char*>(entry->d_name);
    if (child != "." && child != "..") remove_tree(fd, child);
  }
  ::closedir(folder);
  check(::unlinkat(parent, name.c_str(), AT_REMOVEDIR), "remove " + name);
}

}  // namespace

void wipe(const std::string& disk_id) {
  // Other machines' folders lie beside it.
  if (disk_id.empty() || disk_id.find_first_of("./") != std::string::npos) ::errx(2, "that is no disk's id");
  remove_tree(AT_FDCWD, std::string(disk_folder) + "/" + disk_id);
}

}  // namespace vprov::agent
