#include "engine/host.h"

#include <fmt/core.h>
#include <ifaddrs.h>
#include <netdb.h>

#include <array>

#include "base/text.h"
#include "engine/connection.h"

namespace vprov::libvirt {
namespace {

std::string numeric_text(const sockaddr* address) {
  std::array<char, NI_MAXHOST> text{};
  if (address == nullptr) return {};
  const socklen_t size = address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  return ::getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0 ? text.data()
                                                                                                 : "";
}

}  // namespace

std::vector<HostAddress> host_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) throw_errno("cannot list the host's addresses");
  const std::unique_ptr<ifaddrs, Releaser<::freeifaddrs>> list(first);
  std::vector<HostAddress> addresses;
  for (const auto* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (const auto cidr =
            Cidr::parse(numeric_text(entry->ifa_addr) + "/" + numeric_text(entry->ifa_netmask))) {
      addresses.push_back({entry->ifa_name, *cidr});
    }
  }
  return addresses;
}

DomainParts::HostDevice find_host_device(const Card& card) {
  const fs::path folder = "/sys/class/net";
  std::vector<std::string> present;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && entry.path().filename() != "lo") present.push_back(entry.path().filename());
  }
  for (const auto& name : card.devices) {
    if (std::ranges::count(present, name) > 0) return {name, fs::exists(folder / name / "bridge")};
  }
  throw Error(card.where, fmt::format("the host has no network device '{}'", join(card.devices, "' or '")),
              fmt::format("Name one for this public network with dev:. The host has: {}.", join(present)));
}

}  // namespace vprov::libvirt
