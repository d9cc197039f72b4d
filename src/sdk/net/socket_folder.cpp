#include "sdk/net/socket_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace vprov {

fs::path socket_folder(const std::string& purpose) {
  return fmt::format("/tmp/vprov-{}-{}", purpose, ::geteuid());
}

bool is_private_folder(const fs::path& folder) {
  struct stat status {};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & 077) == 0;
}

void make_socket_folder(const fs::path& folder) {
  make_private_folder(folder);
  if (!is_private_folder(folder)) {
    throw Error(fmt::format("{} is not a folder that only you can use", folder.string()),
                "vprov keeps its connections to machines there. Remove it.");
  }
}

}  // namespace vprov
