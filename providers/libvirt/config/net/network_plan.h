#pragma once

#include <set>
#include <string>
#include <vector>

#include "config/net/network_xml.h"
#include "sdk/net/host_subnets.h"

namespace vprov::libvirt {

// What stands in for the host on a card of a session daemon's machine.
struct Router {
  std::string address;      // With its prefix.
  std::string name_server;  // Empty: the card gets no lease.
  bool is_isolated = false;
};

// Where one of a machine's cards is plugged in.
struct Attachment {
  std::size_t card = 0;  // In Config::cards.
  std::string mac;
  std::string network;  // Empty unless it is a libvirt network.
  std::string address;  // Empty if it cannot be known before the machine boots.

  // Only on a session daemon, which has no networks to keep these in:
  std::optional<Router> router;
  std::set<std::string> rivals;  // The other machines with this static address.
};

void from_json(const Json& json, Attachment& attachment);
void to_json(Json& json, const Attachment& attachment);

// One machine's network cards, and where they are plugged in.
struct MachineCards {
  std::string name;
  std::vector<Card> cards;
  std::vector<Attachment> attachments;  // Those from before, kept where they are still good.

  // That of the first private network that gives one, else the management address.
  std::string cluster_address() const;
  // For Instance::addresses: those on private networks, and then the management address.
  std::vector<NetworkAddress> addresses() const;
};

struct NetworkPlan {
  std::vector<KnownNetwork> networks;  // All that should exist, with their claims.
  std::vector<Problem> notices;
};

// Finds or designs a network for each card of the project's `machines`, and sets their attachments.
// `host` has no libvirt network's subnet. It changes nothing else, so an Error leaves nothing behind.
NetworkPlan plan_networks(const std::string& project, std::vector<MachineCards>& machines,
                          const std::vector<KnownNetwork>& existing, const std::vector<HostSubnet>& host);

}  // namespace vprov::libvirt
