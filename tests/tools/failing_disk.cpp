// For LD_PRELOAD. Of the files that are put in place under $XDG_STATE_HOME, the one that $DISK_FAIL_AT counts
// to meets a full disk, and so do all later ones if $DISK_STAYS_FULL is set. The file $FAULT_MARK then
// exists.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace {

bool is_refused(std::string_view path) {
  static std::atomic<int> writes;
  if (!path.starts_with(std::getenv("XDG_STATE_HOME"))) return false;
  const int past = ++writes - std::atoi(std::getenv("DISK_FAIL_AT"));
  return past == 0 || (past > 0 && std::getenv("DISK_STAYS_FULL") != nullptr);
}

}  // namespace

extern "C" int rename(const char* from, const char* to) noexcept {
  if (!is_refused(to)) return reinterpret_cast<decltype(&rename)>(::dlsym(RTLD_NEXT, "rename"))(from, to);
  ::close(::creat(std::getenv("FAULT_MARK"), 0600));
  errno = ENOSPC;
  return -1;
}
