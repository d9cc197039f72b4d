#include "config/net/address_allocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/formats/digest.h"
#include "base/formats/mac.h"
#include "config/reader.h"
#include "sdk/net/address_pool.h"

namespace vprov::libvirt {
namespace {

void use_static_address(Nic& nic) {
  nic.address = nic.card.address->address;
  if (nic.network == nullptr || !nic.card.auto_config) return;
  if (std::ranges::count(nic.network->host_addresses, *nic.address, &Cidr::address) == 0) return;
  throw Error(nic.card.where,
              fmt::format("{} is the host's own address on '{}'", nic.address->str(), nic.network->name),
              "Choose another address.");
}

AddressPool dhcp_pool(const KnownNetwork& network) {
  AddressPool pool(network.name, {*network.dhcp_subnet}, {network.dhcp_start, network.dhcp_stop});
  for (const auto& host : network.host_addresses) pool.reserve(host.address, "the host");
  for (const auto& claim : network.claims) {
    if (const auto address = Address::parse(claim.address)) pool.reserve(*address, "another project");
  }
  return pool;
}

// Machines may share a static address, as long as they do not run together.
void choose_addresses(std::deque<Nic>& nics) {
  std::map<const KnownNetwork*, AddressPool> pools;
  std::vector<Nic*> dynamic;
  std::vector<AddressRequest> requests;
  for (auto& nic : nics) {
    if (nic.card.address) use_static_address(nic);
    const auto* network = nic.network;
    if (network == nullptr || !network->is_ours() || !network->dhcp_subnet) continue;
    if (!pools.contains(network)) pools.emplace(network, dhcp_pool(*network));
    auto& pool = pools.at(network);
    if (nic.address) {
      pool.reserve(*nic.address, nic.machine->name);
      continue;
    }
    dynamic.push_back(&nic);
    requests.push_back({.pool = &pool, .machine = nic.machine->name, .where = nic.card.where});
    for (const auto& before : nic.machine->attachments) {
      if (before.network == network->name) requests.back().former.push_back(before.address);
    }
  }
  for (std::size_t index = 0; const auto& address : allocate_addresses(requests))
    dynamic[index++]->address = address;
}

std::string mac_for(const std::string& project, const Nic& nic) {
  if (!nic.card.mac.empty()) return nic.card.mac;
  // A DHCP server holds an address for its last MAC until the lease ends, even if that machine is gone.
  if (nic.address && !nic.card.address) {
    return mac_from_digits(fmt::format("5256{:08x}", static_cast<std::uint32_t>(nic.address->bits)));
  }
  const auto card = fmt::format("{}/{}/{}", project, nic.machine->name, nic.index);
  return mac_from_digits("52" + hex_digest(card).substr(0, 10));
}

}  // namespace

void attach_nics(const std::string& project, std::deque<Nic>& nics) {
  choose_addresses(nics);

  for (auto& nic : nics) nic.machine->attachments.clear();
  std::set<std::pair<std::string, std::string>> management_macs;  // By network.
  for (auto& nic : nics) {
    const Attachment attachment{.card = nic.index,
                                .mac = mac_for(project, nic),
                                .network = nic.network != nullptr ? nic.network->name : "",
                                .address = nic.address ? nic.address->str() : ""};
    if (nic.index == 0 && !management_macs.emplace(attachment.network, attachment.mac).second) {
      throw Error(
          nic.card.where,
          fmt::format("two machines have the MAC address {} on '{}'", attachment.mac, attachment.network),
          "Give each its own management_network_mac, or none.");
    }
    if (nic.network != nullptr && nic.network->is_ours()) {
      nic.network->claims.push_back({project, nic.machine->name, attachment.mac, attachment.address});
    }
    nic.machine->attachments.push_back(attachment);
  }
}

}  // namespace vprov::libvirt
