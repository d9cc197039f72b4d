#pragma once

#include <string>
#include <vector>

#include "base/formats/address.h"

namespace vprov {

// A subnet that this host already reaches, and that a new network would shadow.
struct HostSubnet {
  enum class Source { address, direct_route, gateway_route };

  std::string device;
  Subnet subnet;
  Source source = Source::address;
};

// Those of the host's own addresses, and its IPv4 routes but for the default ones.
std::vector<HostSubnet> host_subnets();

// Those routes of any host, from the text of its /proc/net/route.
std::vector<HostSubnet> subnets_in_route_table(const std::string& table);

// The devices that have a default route for IPv4, the preferred one first.
std::vector<std::string> default_route_devices();

}  // namespace vprov
