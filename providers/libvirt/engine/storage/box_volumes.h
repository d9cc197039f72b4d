#pragma once

#include <string>
#include <vector>

#include "engine/host_lock.h"
#include "engine/storage/pool.h"
#include "sdk/instance.h"

namespace vprov::libvirt {

// A box's drives in a pool, shared by every project. They cannot be removed while this object lives, which
// gives its owner the time to put overlays on them.
class BoxVolumes {
 public:
  // Uploads them unless the pool has them whole.
  BoxVolumes(const Pool& pool, const BoxImage& box, Task& task);

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  HostLock lock_;
  std::vector<std::string> paths_;
};

// Whether a volume of any pool is backed by one of those in `pool` whose names start with `prefix`.
bool backs_any_volume(const Connection& connection, const Pool& pool, const std::string& prefix);

// Marks the volumes of a box for remove_forgotten_box_volumes.
void forget_box_volumes(const Connection& connection, const std::string& box_id, Task& task);
// Removes the volumes of forgotten boxes that no overlay needs any longer.
void remove_forgotten_box_volumes(const Connection& connection, Task& task);

}  // namespace vprov::libvirt
