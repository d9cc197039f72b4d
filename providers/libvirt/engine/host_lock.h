#pragma once

#include <memory>
#include <string>

#include "base/files.h"
#include "engine/connection.h"
#include "sdk/task.h"

namespace vprov::libvirt {

// An exclusive lock on something in libvirt, among all who use that daemon. It ends with its holder.
// On one computer it is a name in the abstract socket namespace, since users need share no folder. A shell
// cannot bind one, so a system daemon's users also lock an empty folder in its host's /tmp, there or by SSH.
class HostLock {
 public:
  HostLock(const Connection& connection, const std::string& subject, Task& task);

 private:
  Fd socket_;
  std::shared_ptr<void> folder_;
};

}  // namespace vprov::libvirt
