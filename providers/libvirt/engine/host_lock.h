#pragma once

#include <string>

#include "base/files.h"
#include "engine/connection.h"
#include "sdk/task.h"

namespace vprov::libvirt {

// An exclusive lock on something in libvirt. All of the host's users share one daemon but no folder, so the
// lock is a name in the abstract socket namespace. It ends with its holder.
class HostLock {
 public:
  HostLock(const Connection& connection, const std::string& subject, Task& task);

 private:
  Fd socket_;
};

}  // namespace vprov::libvirt
