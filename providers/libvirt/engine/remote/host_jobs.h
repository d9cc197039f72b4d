#pragma once

#include <thread>

#include "engine/storage/pool.h"

// Work that is done on a remote daemon's host. It ends there when vprov or its connection does.
namespace vprov::libvirt {

// The remote part of a HostLock.
class RemoteLock {
 public:
  // Calls `wait` over and over until it has the lock. That may throw to give up.
  RemoteLock(const Connection& connection, const std::string& name, const std::function<void()>& wait);

 private:
  std::jthread holder_;
};

// Fills the empty volume `copy`. Nothing passes through this computer.
void copy_on_host(const Pool& pool, const Volume& original, const Volume& copy, Task& task);

}  // namespace vprov::libvirt
