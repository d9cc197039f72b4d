#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "config/container_spec.h"
#include "sdk/provider.h"

namespace vprov::docker {

// Hands out ports for an engine on this host. A container binds its own only when it starts, so machines that
// are created side by side, and halted ones, must be kept from choosing the same.
class HostPorts {
 public:
  // Notes the ports that the machine has, or that it cannot do without.
  void reserve(const Instance& machine, const ContainerSpec& container_spec);
  // The spec's ports after `auto_correct`. Throws an Error that names a port that is in use.
  std::vector<PortSpec> choose(Instance& machine, const ContainerSpec& container_spec, Task& task);

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> holders_;  // "8080/tcp" to a machine.
};

}  // namespace vprov::docker
