#include "base/streams/unix_socket.h"

#include <sys/un.h>

#include <array>
#include <cerrno>

#include "base/error.h"

namespace vprov {
namespace {

// Empty if `call`, which is bind or connect, fails.
Fd socket_after(decltype(&::connect) call, const fs::path& path, int flags) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().copy(address.sun_path, sizeof address.sun_path - 1) < path.native().size()) {
    errno = ENAMETOOLONG;
    return {};
  }
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return socket;
}

}  // namespace

Fd connect_to_socket(const fs::path& path, int flags) {
  return socket_after(::connect, path, flags);
}

Fd listen_at_socket(const fs::path& path, int flags) {
  auto socket = socket_after(::bind, path, flags);
  if (!socket || ::listen(socket.get(), SOMAXCONN) != 0) throw_errno("cannot listen at " + path.string());
  return socket;
}

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("cannot create a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace vprov
