#pragma once

#include "base/files.h"

namespace vprov::libvirt {

// The lock that a folder's switch holds while it runs. It also keeps systemd from removing the folder.
// Empty if it is held.
Fd try_lock_switch(const fs::path& folder);

}  // namespace vprov::libvirt
