#include "sdk/net/host_subnets.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <memory>
#include <sstream>

#include "base/error.h"

namespace vprov {
namespace {

std::string numeric_text(const sockaddr* address) {
  std::array<char, NI_MAXHOST> text{};
  if (address == nullptr) return {};
  const socklen_t size = address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  if (::getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) != 0) return {};
  return text.data();
}

void add_host_addresses(std::vector<HostSubnet>& subnets) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) throw_errno("cannot list the host's addresses");
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> list(first, ::freeifaddrs);
  for (const auto* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const auto cidr = Cidr::parse(numeric_text(entry->ifa_addr) + "/" + numeric_text(entry->ifa_netmask));
    if (cidr) subnets.push_back({entry->ifa_name, cidr->subnet()});
  }
}

struct Route {
  HostSubnet to;
  std::uint32_t metric = 0;
};

std::string own_route_table() {
  std::ostringstream table;
  table << std::ifstream("/proc/net/route").rdbuf();
  return table.str();
}

std::vector<Route> routes_in(const std::string& text) {
  std::vector<Route> routes;
  std::istringstream table(text);
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    std::string device;
    std::string skipped;
    std::uint32_t destination = 0;
    std::uint32_t gateway = 0;
    std::uint32_t metric = 0;
    std::uint32_t mask = 0;
    fields >> device >> std::hex >> destination >> gateway >> skipped >> skipped >> skipped >> std::dec >>
        metric >> std::hex >> mask;
    if (!fields) continue;
    const auto source = gateway == 0 ? HostSubnet::Source::direct_route : HostSubnet::Source::gateway_route;
    routes.push_back({{device, Subnet({ntohl(destination)}, std::popcount(mask)), source}, metric});
  }
  return routes;
}

}  // namespace

std::vector<HostSubnet> host_subnets() {
  std::vector<HostSubnet> subnets;
  add_host_addresses(subnets);
  std::ranges::move(subnets_in_route_table(own_route_table()), std::back_inserter(subnets));
  return subnets;
}

std::vector<HostSubnet> subnets_in_route_table(const std::string& table) {
  std::vector<HostSubnet> subnets;
  for (const auto& route : routes_in(table)) {
    // Anything wider is a default route in disguise.
    if (route.to.subnet.prefix() >= 8) subnets.push_back(route.to);
  }
  return subnets;
}

std::vector<std::string> default_route_devices() {
  auto routes = routes_in(own_route_table());
  std::ranges::stable_sort(routes, {}, &Route::metric);
  std::vector<std::string> devices;
  for (const auto& route : routes) {
    // A route that only rejects has the device "*".
    if (route.to.subnet.prefix() == 0 && route.to.device != "*") devices.push_back(route.to.device);
  }
  return devices;
}

}  // namespace vprov
