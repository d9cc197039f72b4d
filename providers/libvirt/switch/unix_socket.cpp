#include "switch/unix_socket.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.h"

namespace vprov::libvirt {
namespace {

Fd socket_after(decltype(&::connect) call, const fs::path& path) {
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  if (call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return socket;
}

}  // namespace

Fd connect_to_socket(const fs::path& path) {
  return socket_after(::connect, path);
}

Fd listen_at_socket(const fs::path& path) {
  fs::remove(path);
  auto socket = socket_after(::bind, path);
  if (!socket || ::listen(socket.get(), SOMAXCONN) != 0) throw_errno("cannot listen at " + path.string());
  return socket;
}

Fd try_lock_switch(const fs::path& folder) {
  auto lock = open_file(folder, O_RDONLY | O_DIRECTORY);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return {};
  return lock;
}

}  // namespace vprov::libvirt
