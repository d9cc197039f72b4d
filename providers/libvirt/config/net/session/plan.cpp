#include "config/net/session/plan.h"

#include <pugixml.hpp>

#include <map>
#include <set>

#include "base/formats/digest.h"
#include "base/text.h"

namespace vprov::libvirt {
namespace {

// What the cards on one network have in common.
class SessionNetwork {
 public:
  explicit SessionNetwork(const KnownNetwork& network)
      : has_dhcp_(network.dhcp_subnet),
        is_isolated_(parse_xml(network.xml).select_nodes("/network/forward").empty()) {
    for (const auto& claim : network.claims) holders_[claim.address].insert(claim.machine);
    if (network.host_addresses.empty() || network.host_addresses.front().address.v6) return;
    host_ = network.host_addresses.front();
    // Machines get theirs from the bottom.
    const auto subnet = host_->subnet();
    auto index = subnet.size() - 2;
    while (index > 0 && (subnet.at(index) == host_->address || holders_.contains(subnet.at(index).str())))
      --index;
    name_server_ = subnet.at(index).str();
  }

  void attach(const std::string& machine, const Card& card, Attachment& attachment) const {
    const bool is_static = card.address && card.auto_config;
    if (is_static) {
      attachment.rivals = holders_.at(attachment.address);
      attachment.rivals.erase(machine);
    }
    if (!host_) return;
    const auto address = Address::parse(attachment.address);
    const bool has_lease = has_dhcp_ && !is_static && address && host_->subnet().has_host(*address);
    attachment.router = {host_->str(), has_lease ? name_server_ : "", is_isolated_};
  }

 private:
  bool has_dhcp_;
  bool is_isolated_;
  std::optional<Cidr> host_;
  std::string name_server_;
  std::map<std::string, std::set<std::string>> holders_;  // By address.
};

}  // namespace

std::vector<Problem> plan_session_networks(const std::string& project, std::vector<MachineCards>& machines) {
  // No subnet of the host's or of another project's is in the way, since none of these reaches the host.
  const auto plan = plan_networks(project, machines, {}, {});
  std::map<std::string, SessionNetwork> networks;
  for (const auto& network : plan.networks) networks.emplace(network.name, network);
  for (auto& machine : machines) {
    for (auto& attachment : machine.attachments) {
      if (attachment.network.empty()) continue;
      networks.at(attachment.network).attach(machine.name, machine.cards.at(attachment.card), attachment);
    }
  }
  return plan.notices;
}

std::uint32_t name_digest(const std::string& name) {
  return std::stoul(hex_digest(name).substr(0, 8), nullptr, 16);
}

Plug plug_of(const std::string& machine, const Attachment& attachment) {
  Plug plug{name_digest(machine), name_digest(attachment.network),
            std::stoull(replace_all(attachment.mac, ":", ""), nullptr, 16)};
  if (const auto& router = attachment.router) {
    plug.router = Cidr::parse(router->address).value().address.bits;
    if (!router->name_server.empty()) plug.lease = Address::parse(attachment.address).value().bits;
  }
  return plug;
}

}  // namespace vprov::libvirt
