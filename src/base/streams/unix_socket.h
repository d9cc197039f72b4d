#pragma once

#include <sys/socket.h>

#include <utility>

#include "base/files.h"

// Unix stream sockets, which close on exec. `flags` may be SOCK_NONBLOCK.
namespace vprov {

// Empty if nothing listens there.
Fd connect_to_socket(const fs::path& path, int flags = 0);
Fd listen_at_socket(const fs::path& path, int flags = 0);

// Serves as a pipe whose writer can decline SIGPIPE, with send(2).
std::pair<Fd, Fd> socket_pair();

}  // namespace vprov
