#include "engine/net/host_ports.h"

#include <fmt/core.h>

#include "base/formats/json_pointer.h"
#include "sdk/net/host_ports.h"

namespace vprov::docker {
namespace {

std::string host_key(const PortSpec& port, int host) {
  return fmt::format("{}/{}", host, port.protocol);
}

}  // namespace

void HostPorts::reserve(const Instance& machine, const ContainerSpec& container_spec) {
  const std::scoped_lock lock(mutex_);
  for (const std::string key : member(machine.notes, "/ports")) holders_.emplace(key, machine.spec.name);
  for (const auto& port : container_spec.ports) {
    if (!port.auto_correct) holders_[host_key(port, port.host)] = machine.spec.name;
  }
}

std::vector<PortSpec> HostPorts::choose(Instance& machine, const ContainerSpec& container_spec, Task& task) {
  const std::scoped_lock lock(mutex_);
  const auto& name = machine.spec.name;
  std::erase_if(holders_, [&](const auto& entry) { return entry.second == name; });
  auto ports = container_spec.ports;
  auto keys = Json::array();
  const auto hosts =
      choose_host_ports(ports, container_spec.spare_ports, [&](const PortSpec& port, int host) {
        // Machines may share a fixed port, as long as they do not run together.
        if ((port.auto_correct && holders_.contains(host_key(port, host))) || is_host_port_in_use(port, host))
          return false;
        holders_[host_key(port, host)] = name;
        keys.push_back(host_key(port, host));
        return true;
      });
  for (std::size_t index = 0; auto& port : ports) {
    const int wanted = std::exchange(port.host, hosts[index++]);
    if (port.host == wanted || port.any_will_do) continue;
    task.say(fmt::format("host port {} is in use, so guest port {} is forwarded from {}", wanted, port.guest,
                         port.host));
  }
  machine.notes["ports"] = keys;
  return ports;
}

}  // namespace vprov::docker
