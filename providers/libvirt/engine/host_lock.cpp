#include "engine/host_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "base/formats/digest.h"
#include "base/stop.h"
#include "engine/remote/host_jobs.h"

namespace vprov::libvirt {
namespace {

ino_t inode_at(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

// What remote/hold_lock.sh does. The namespace in its name gives it the reach of the socket.
class FolderLock {
 public:
  FolderLock(const std::string& name, const std::function<void()>& wait)
      : path_(fmt::format("/tmp/{}-{}", name, inode_at("/proc/self/ns/net"))) {
    while (!try_take()) wait();
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { ::rmdir(path_.c_str()); }

 private:
  bool try_take() {
    if (::mkdir(path_.c_str(), 0755) != 0 && errno != EEXIST) throw_errno("cannot create " + path_);
    folder_ = Fd(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!folder_ && errno != ENOENT) throw_errno("cannot lock " + path_);
    ::fchmod(folder_.get(), 0755);  // Others must be able to open it, whatever the umask.
    return ::flock(folder_.get(), LOCK_EX | LOCK_NB) == 0 &&
           inode_at(fmt::format("/proc/self/fd/{}", folder_.get())) == inode_at(path_);
  }

  std::string path_;
  Fd folder_;
};

}  // namespace

HostLock::HostLock(const Connection& connection, const std::string& subject, Task& task)
    : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  int attempts = 0;
  const auto wait = [&] {
    constexpr int attempts_in_silence = 150;
    if (++attempts == attempts_in_silence) task.say("waiting for " + subject);
    pause_for(Seconds(0.02), task.stop());
  };
  const auto& daemon = connection.daemon();
  const auto name = "vprov-libvirt-" + hex_digest(subject);
  sockaddr_un address{.sun_family = AF_UNIX};
  (daemon.is_remote() ? "vprov-libvirt-" + hex_digest(daemon.name() + subject) : name)
      .copy(address.sun_path + 1, sizeof address.sun_path - 1);
  while (::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    if (errno != EADDRINUSE) throw_errno("cannot lock " + subject);
    wait();
  }
  if (daemon.is_remote()) {
    folder_ = std::make_shared<RemoteLock>(connection, name, wait);
  } else if (!daemon.runs_as_user()) {
    folder_ = std::make_shared<FolderLock>(name, wait);
  }
}

}  // namespace vprov::libvirt
