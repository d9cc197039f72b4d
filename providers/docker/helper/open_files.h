#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

// libfuse renames a file that is removed while open to `.fuse_hiddenNUMBER`, because it needs a path for each
// request. In the project that name would stay if the container stopped first. So the file is really removed,
// and the name stands for its descriptors. libfuse's own `hard_remove` would make fstat(2) fail.
class OpenFiles {
 public:
  static bool is_hidden(std::string_view path) {
    constexpr std::string_view prefix = ".fuse_hidden";
    constexpr std::size_t digits = 16;
    return name_in(path).starts_with(prefix) && name_in(path).size() == prefix.size() + digits;
  }

  void add(int fd) {
    const std::lock_guard lock(mutex_);
    open_.insert(fd);
  }

  int close(int fd) {
    const std::lock_guard lock(mutex_);
    open_.erase(fd);
    std::erase_if(hidden_, [&](const auto& entry) { return entry.second == fd; });
    return ::close(fd);
  }

  int hide(const char* path, std::string_view hidden_path) {
    const std::lock_guard lock(mutex_);
    struct stat removed {};
    if (::lstat(path, &removed) != 0 || ::unlink(path) != 0) return -1;
    for (const int fd : open_) {
      struct stat info {};
      if (::fstat(fd, &info) == 0 && info.st_dev == removed.st_dev && info.st_ino == removed.st_ino)
        hidden_.emplace(name_in(hidden_path), fd);
    }
    return 0;
  }

  // The result of `by_descriptor` if `path` stands for a removed file, and otherwise of `by_path`.
  int reach(const char* path, const auto& by_descriptor, const auto& by_path) {
    if (!is_hidden(path)) return by_path();
    const std::lock_guard lock(mutex_);
    const auto found = hidden_.find(std::string(name_in(path)));
    return found != hidden_.end() ? by_descriptor(found->second) : by_path();
  }

 private:
  static std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

  std::mutex mutex_;
  std::set<int> open_;
  std::multimap<std::string, int> hidden_;  // By name alone, since the folder may be renamed.
};
