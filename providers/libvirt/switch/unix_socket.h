#pragma once

#include "base/files.h"

// Stream sockets in the file system. No call on them waits.
namespace vprov::libvirt {

// Empty if nothing listens there.
Fd connect_to_socket(const fs::path& path);
// Replaces what is at `path`.
Fd listen_at_socket(const fs::path& path);

// The lock that a folder's switch holds while it runs. It also keeps systemd from tidying the folder away.
// Empty if it is held.
Fd try_lock_switch(const fs::path& folder);

}  // namespace vprov::libvirt
