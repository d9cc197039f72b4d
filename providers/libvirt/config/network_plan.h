#pragma once

#include <string>
#include <vector>

#include "config/network_xml.h"

namespace vprov::libvirt {

// Where one of a machine's cards is plugged in.
struct Attachment {
  std::size_t card = 0;  // In Config::cards.
  std::string mac;
  std::string network;  // Empty unless it is a libvirt network.
  std::string address;  // Empty if it cannot be known before the machine boots.
};

void from_json(const Json& json, Attachment& attachment);
void to_json(Json& json, const Attachment& attachment);

struct Member {
  std::string machine;
  std::vector<Card> cards;
  std::vector<Attachment> attachments;  // Those from before, kept where they are still good.

  // That of the first private network that gives one, else the management address.
  std::string cluster_address() const;
};

// An address of the host's that belongs to no libvirt network.
struct HostAddress {
  std::string device;
  Cidr cidr;
};

struct NetworkPlan {
  std::vector<KnownNetwork> networks;  // All that should exist, with their claims.
  std::vector<Problem> notices;
};

// Finds or designs a network for each card of the project's `members`, and sets their attachments.
// It changes nothing else, so an Error leaves nothing behind.
NetworkPlan plan_networks(const std::string& project, std::vector<Member>& members,
                          const std::vector<KnownNetwork>& existing, const std::vector<HostAddress>& host);

}  // namespace vprov::libvirt
