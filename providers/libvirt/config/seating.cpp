#include "config/seating.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "config/reader.h"

namespace vprov::libvirt {
namespace {

bool is_the_hosts(const KnownNetwork& network, Address address) {
  return std::ranges::count(network.host_addresses, address, &Cidr::address) > 0;
}

bool needs_lease(const Seat& seat) {
  return !seat.address && seat.network != nullptr && seat.network->is_ours() && seat.network->dhcp_subnet;
}

// The addresses that the project's cards have been given.
class Leases {
 public:
  void take_static(Seat& seat) {
    if (!seat.card.address) return;
    seat.address = seat.card.address->address;
    if (seat.network == nullptr) return;
    taken_.emplace(seat.network->name, *seat.address);
    if (!is_the_hosts(*seat.network, *seat.address) || !seat.card.auto_config) return;
    throw Error(seat.card.where,
                fmt::format("{} is the host's own address on '{}'", seat.address->str(), seat.network->name),
                "Choose another address.");
  }

  void renew(Seat& seat) {
    for (const auto& before : seat.member->attachments) {
      if (!needs_lease(seat) || before.network != seat.network->name) continue;
      if (const auto address = Address::parse(before.address)) try_lease(seat, *address);
    }
  }

  void take_first_free(Seat& seat) {
    if (!needs_lease(seat)) return;
    const auto& network = *seat.network;
    for (auto address = network.dhcp_start; address <= network.dhcp_stop; address = address.next()) {
      if (try_lease(seat, address)) return;
    }
    throw Error(
        seat.card.where,
        fmt::format("the network '{}' has no address left for '{}'", network.name, seat.member->machine),
        "Give it a wider subnet.");
  }

 private:
  bool try_lease(Seat& seat, Address address) {
    const auto& network = *seat.network;
    if (!network.dhcp_subnet->has_host(address) || is_the_hosts(network, address) ||
        std::ranges::count(network.claims, address.str(), &Claim::address) > 0 ||
        !taken_.emplace(network.name, address).second) {
      return false;
    }
    seat.address = address;
    return true;
  }

  std::set<std::pair<std::string, Address>> taken_;  // By network.
};

std::string mac_for(const std::string& project, const Seat& seat) {
  if (!seat.card.mac.empty()) return seat.card.mac;
  // A DHCP server holds an address for its last MAC until the lease ends, even if that machine is gone.
  if (seat.address && !seat.card.address) {
    return mac_from_digits(fmt::format("5256{:08x}", static_cast<std::uint32_t>(seat.address->bits)));
  }
  const auto card = fmt::format("{}/{}/{}", project, seat.member->machine, seat.index);
  return mac_from_digits("52" + hex_digest(card).substr(0, 10));
}

}  // namespace

void attach(const std::string& project, std::deque<Seat>& seats) {
  Leases leases;
  for (auto& seat : seats) leases.take_static(seat);
  for (auto& seat : seats) leases.renew(seat);
  for (auto& seat : seats) leases.take_first_free(seat);

  for (auto& seat : seats) seat.member->attachments.clear();
  std::set<std::pair<std::string, std::string>> management_macs;  // By network.
  for (auto& seat : seats) {
    const Attachment attachment{.card = seat.index,
                                .mac = mac_for(project, seat),
                                .network = seat.network != nullptr ? seat.network->name : "",
                                .address = seat.address ? seat.address->str() : ""};
    if (seat.index == 0 && !management_macs.emplace(attachment.network, attachment.mac).second) {
      throw Error(
          seat.card.where,
          fmt::format("two machines have the MAC address {} on '{}'", attachment.mac, attachment.network),
          "Give each its own management_network_mac, or none.");
    }
    if (seat.network != nullptr && seat.network->is_ours()) {
      seat.network->claims.push_back({project, seat.member->machine, attachment.mac, attachment.address});
    }
    seat.member->attachments.push_back(attachment);
  }
}

}  // namespace vprov::libvirt
