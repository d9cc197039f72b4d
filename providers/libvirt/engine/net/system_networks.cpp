#include "engine/net/system_networks.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.h"
#include "config/reader.h"
#include "engine/domain.h"
#include "engine/host/facts.h"

namespace vprov::libvirt {
namespace {

// Claims are in the stored definition, which can change while the network runs.
std::optional<KnownNetwork> read_network(const NetworkHandle& network,
                                         unsigned flags = VIR_NETWORK_XML_INACTIVE) {
  const auto xml = take_text(virNetworkGetXMLDesc(network.get(), flags), "read a network");
  if (xml.empty()) return std::nullopt;
  auto known = KnownNetwork::parse(xml);
  known.active = virNetworkIsActive(network.get()) == 1;
  return known;
}

const KnownNetwork* network_named(const std::vector<KnownNetwork>& networks, const std::string& name) {
  const auto found = std::ranges::find(networks, name, &KnownNetwork::name);
  return found == networks.end() ? nullptr : &*found;
}

std::vector<HostSubnet> host_subnets_outside(const Connection& connection,
                                             const std::vector<KnownNetwork>& existing) {
  auto host = look_at_host(connection).subnets;
  std::erase_if(host, [&](const HostSubnet& subnet) {
    return subnet.source != HostSubnet::Source::address ||
           std::ranges::any_of(existing, [&](const KnownNetwork& network) {
             return network.bridge == subnet.device && !network.host_addresses.empty();
           });
  });
  return host;
}

// Makes a running DHCP server match the stored definition.
void update_leases(const NetworkHandle& network) {
  const auto live = read_network(network, 0);
  const auto stored = read_network(network);
  if (!live || !stored || !live->active) return;
  const auto apply = [&](unsigned command, const KnownNetwork& from, const KnownNetwork& unless_in) {
    for (const auto& [address, mac] : from.leases) {
      if (const auto same = unless_in.leases.find(address);
          same != unless_in.leases.end() && same->second == mac) {
        continue;
      }
      checked(virNetworkUpdate(network.get(), command, VIR_NETWORK_SECTION_IP_DHCP_HOST, -1,
                               lease_xml(address, mac).str().c_str(), VIR_NETWORK_UPDATE_AFFECT_LIVE),
              fmt::format("change the reservation of {} on the network '{}'", address, live->name));
    }
  };
  apply(VIR_NETWORK_UPDATE_COMMAND_DELETE, *live, *stored);
  apply(VIR_NETWORK_UPDATE_COMMAND_ADD_LAST, *stored, *live);
}

std::vector<KnownNetwork> list_networks(const Connection& connection, const std::string& project) {
  const auto domains = list_domain_uses(connection);
  std::vector<KnownNetwork> networks;
  for (const auto& handle : list_all<NetworkHandle>(virConnectListAllNetworks, connection)) {
    auto network = read_network(handle);
    if (!network) continue;
    network->busy = std::ranges::any_of(domains, [&](const DomainUses& domain) {
      return (domain.active || domain.project != project) && is_among(network->name, domain.networks);
    });
    networks.push_back(std::move(*network));
  }
  return networks;
}

void start_network(const NetworkHandle& network, const KnownNetwork& known) {
  if (known.active) return;
  const auto action = fmt::format("start the network '{}'", known.name);
  if (known.autostart) checked(virNetworkSetAutostart(network.get(), 1), action);
  checked(virNetworkCreate(network.get()), action);
}

}  // namespace

NetworkHandle SystemNetworks::find(const std::string& name) const {
  return NetworkHandle(if_present(virNetworkLookupByName(connection_, name.c_str()), "look for a network"));
}

void SystemNetworks::create(const KnownNetwork& wanted) const {
  debug("creating the network {}", wanted.name);
  const auto action = fmt::format("create the network '{}'", wanted.name);
  const NetworkHandle network(
      checked(virNetworkDefineXML(connection_, wanted.xml_with_claims().c_str()), action));
  start_network(network, wanted);
}

void SystemNetworks::update(const KnownNetwork& present, const std::vector<Claim>& claims) const {
  if (!std::ranges::is_permutation(present.claims, claims)) {
    auto changed = present;
    changed.claims = claims;
    const NetworkHandle redefined(checked(virNetworkDefineXML(connection_, changed.xml_with_claims().c_str()),
                                          fmt::format("update the network '{}'", present.name)));
  }
  if (const auto network = find(present.name)) update_leases(network);
}

void SystemNetworks::remove(const std::string& name) const {
  const auto network = find(name);
  const auto known = network ? read_network(network) : std::nullopt;
  // Other programs do not take vprov's lock, so the name may have become theirs.
  if (!known || !known->is_ours()) return;
  debug("removing the network {}", name);
  const auto action = fmt::format("remove the network '{}'", name);
  if (virNetworkIsActive(network.get()) == 1) checked(virNetworkDestroy(network.get()), action);
  checked(virNetworkUndefine(network.get()), action);
}

void SystemNetworks::check(std::vector<MachineCards>& machines) const {
  const auto existing = list_networks(connection_, project_);
  plan_networks(project_, machines, existing, host_subnets_outside(connection_, existing));
}

void SystemNetworks::set_up(std::vector<MachineCards>& machines) const {
  const auto held = lock();
  const auto existing = list_networks(connection_, project_);
  const auto plan = plan_networks(project_, machines, existing, host_subnets_outside(connection_, existing));
  for (const auto& notice : plan.notices) task_.warn(notice.str());

  const auto is_claimed = [&](const KnownNetwork& network) {
    return std::ranges::count(network.claims, project_, &Claim::project) > 0;
  };
  std::set<std::string> staying;
  for (const auto& present : existing) {
    const auto* wanted = network_named(plan.networks, present.name);
    if (wanted == nullptr || wanted->signature != present.signature) {
      remove(present.name);
      continue;
    }
    staying.insert(present.name);
    if (is_claimed(present) || is_claimed(*wanted)) update(present, wanted->claims);
  }

  std::vector<std::string> made;
  try {
    for (const auto& wanted : plan.networks) {
      if (!staying.contains(wanted.name)) {
        made.push_back(wanted.name);
        create(wanted);
      }
    }
  } catch (const Error&) {
    for (const auto& name : made) remove(name);
    throw;
  }
}

bool SystemNetworks::has_claims() const {
  return std::ranges::any_of(list_networks(connection_, project_), [&](const KnownNetwork& network) {
    return std::ranges::count(network.claims, project_, &Claim::project) > 0;
  });
}

void SystemNetworks::tear_down(const std::set<std::string>& machines) const {
  const auto held = lock();
  for (const auto& network : list_networks(connection_, project_)) {
    auto claims = network.claims;
    const auto dropped = std::erase_if(claims, [&](const Claim& claim) {
      return claim.project == project_ && !machines.contains(claim.machine);
    });
    if (dropped == 0 && network.creator != project_) continue;
    if (claims.empty() && !network.busy && !network.keep) {
      remove(network.name);
    } else if (dropped > 0) {
      update(network, claims);
    }
  }
}

std::optional<HostLock> SystemNetworks::prepare_boot(const MachineCards& machine) const {
  std::optional held = lock();
  bool is_claimed_twice = false;
  for (const auto& attachment : machine.attachments) {
    if (attachment.network.empty()) continue;
    const auto handle = find(attachment.network);
    const auto network = handle ? read_network(handle) : std::nullopt;
    if (!network) {
      throw Error(fmt::format("the network '{}' is gone", attachment.network),
                  "Run `vprov up` to restore it.");
    }
    if (!network->is_ours()) continue;
    start_network(handle, *network);
    const auto& card = machine.cards.at(attachment.card);
    if (!card.address || !card.auto_config) continue;
    for (const auto& claim : network->claims) {
      const bool is_own = claim.project == project_ && claim.machine == machine.name;
      if (is_own || claim.address != attachment.address) continue;
      is_claimed_twice = true;
      require_unused(claim, card);
    }
  }
  if (!is_claimed_twice) held.reset();
  return held;
}

}  // namespace vprov::libvirt
