#include "engine/net/host_devices.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace vprov::libvirt {
namespace {

const NetworkDevice* device_named(const HostFacts& host, const std::string& name) {
  const auto found = std::ranges::find(host.devices, name, &NetworkDevice::name);
  return found == host.devices.end() ? nullptr : &*found;
}

// A VPN's tunnel may have the best route, but carries no Ethernet frames.
std::string default_ethernet_device(const HostFacts& host) {
  for (const auto& name : host.default_route_devices) {
    if (const auto* device = device_named(host, name); device != nullptr && device->is_ethernet) return name;
  }
  return {};
}

std::string choose_device(const HostFacts& host, const Card& card, Task& task) {
  std::vector<std::string> present;
  for (const auto& device : host.devices) {
    if (device.name != "lo") present.push_back(device.name);
  }
  const auto named = std::ranges::find_first_of(card.devices, present);
  if (named != card.devices.end()) return *named;
  const auto lack = card.devices.empty()
                        ? "the host has no default route over Ethernet"
                        : fmt::format("the host has no network device '{}'", join(card.devices, "' or '"));
  auto name = card.any_device ? default_ethernet_device(host) : "";
  if (name.empty()) {
    throw Error(
        card.where, lack,
        fmt::format("Name a device for this public network with dev:. The host has: {}.", join(present)));
  }
  if (!card.devices.empty())
    task.warn(Problem{fmt::format("{}, so {} is used", lack, name), card.where}.str());
  return name;
}

}  // namespace

DomainParts::HostDevice find_host_device(const HostFacts& host, const Card& card, Task& task) {
  const auto name = choose_device(host, card, task);
  const auto& device = *device_named(host, name);
  if (device.is_wireless) {
    task.warn(Problem{fmt::format("{} is wireless, and access points drop a guest's frames", name),
                      card.where, "Name a wired device with dev:, or use a private network."}
                  .str());
  }
  return {name, device.is_bridge};
}

}  // namespace vprov::libvirt
