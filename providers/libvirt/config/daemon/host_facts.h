#pragma once

#include <set>
#include <string>
#include <vector>

#include "sdk/net/host_subnets.h"

namespace vprov::libvirt {

struct NetworkDevice {
  std::string name;
  bool is_ethernet = false;
  bool is_bridge = false;
  bool is_wireless = false;
};

// What libvirt does not tell about its host.
struct HostFacts {
  // From the output of engine/host/describe_host.sh, amid whatever the user's shell prints.
  static HostFacts parse(std::string_view text);

  std::string boot_id;
  std::string processor;
  bool has_kvm = false;
  std::set<std::string> programs;  // Only of a remote host, and only those that vprov asks about.
  std::vector<NetworkDevice> devices;
  std::vector<std::string> default_route_devices;  // The preferred one first.
  std::vector<HostSubnet> subnets;
};

}  // namespace vprov::libvirt
