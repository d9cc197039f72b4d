#include "config/net/network_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "config/names.h"
#include "config/net/address_allocation.h"
#include "model/members.h"

namespace vprov::libvirt {
namespace {

// What the file fixes is settled first, so that no choice of ours stands in its way.
enum class Fixed { name_and_subnet, subnet, no_subnet };

Fixed what_is_fixed(const NetworkRequest& request) {
  if (!request.subnet) return Fixed::no_subnet;
  return request.name.empty() ? Fixed::subnet : Fixed::name_and_subnet;
}

void require_sound_addresses(const NetworkRequest& request, const Location& where) {
  if (!request.subnet->has_host(*request.host)) {
    throw Error(where,
                fmt::format("the host cannot have {} in {}", request.host->str(), request.subnet->str()),
                "Give the network a wider netmask, or another libvirt__host_ip.");
  }
  for (const auto& end : {request.dhcp_start, request.dhcp_stop}) {
    if (!request.dhcp || !end || request.subnet->contains(*end)) continue;
    throw Error(
        where,
        fmt::format("the DHCP range cannot reach {}, which is outside {}", end->str(), request.subnet->str()),
        "Correct libvirt__dhcp_start and libvirt__dhcp_stop.");
  }
}

class Planner {
 public:
  Planner(const std::string& project, std::vector<MachineCards>& machines,
          const std::vector<KnownNetwork>& existing, const std::vector<HostSubnet>& host)
      : project_(project), machines_(machines), host_(host) {
    for (auto network : existing) {
      const auto own_claims =
          std::erase_if(network.claims, [&](auto& claim) { return claim.project == project; });
      // A network that only this project's idle machines use is designed afresh, to follow the file.
      const bool is_free = own_claims > 0 && network.claims.empty() && !network.busy && !network.keep;
      if (!is_free) networks_.push_back(std::move(network));
    }
    for (auto& machine : machines) {
      for (std::size_t card = 0; card < machine.cards.size(); ++card) {
        nics_.push_back({&machine, card, machine.cards[card]});
      }
    }
  }

  NetworkPlan run() {
    for (const auto turn : {Fixed::name_and_subnet, Fixed::subnet, Fixed::no_subnet}) {
      for (auto& nic : nics_) {
        if (what_is_fixed(nic.card.network) == turn) choose_network(nic);
      }
    }
    replace_foreign_management();
    attach_nics(project_, nics_);
    return {{networks_.begin(), networks_.end()}, notices_};
  }

 private:
  void choose_network(Nic& nic) {
    if (nic.card.link != Card::Link::network) return;
    auto request = nic.card.network;
    if (request.name.empty() && !request.label.empty())
      request.name = project_network_name(project_, request.label);
    nic.network = find(request);
    if (nic.network != nullptr) {
      report_disagreement(nic);
      check_fit(*nic.network, request, nic.card);
    } else if (nic.card.is_public) {
      throw Error(nic.card.where, fmt::format("libvirt has no network '{}'", request.name),
                  "Create it, or name a device of the host with dev:.");
    } else {
      nic.network = &networks_.emplace_back(design(request, nic.card.where));
      settled_.insert(nic.network->name);
    }
  }

  // A card that says nothing of its network agrees with any other.
  void report_disagreement(const Nic& nic) {
    const auto& first = *std::ranges::find(nics_, nic.network, &Nic::network);
    const auto& request = nic.card.network;
    const auto& decided = first.card.network;
    if ((request.dhcp || !decided.dhcp) && (request.forward == "nat" || request.forward == decided.forward))
      return;
    notices_.push_back({fmt::format("the network '{}' takes its DHCP and forward mode from {}",
                                    nic.network->name, first.card.where.str()),
                        nic.card.where, "Give every card on it the same options."});
  }

  static std::string name_from_subnet(const NetworkRequest& request, const std::string& project) {
    const auto subnet = plain_name(request.subnet->str());
    return request.bare ? project_network_name(project, subnet) : "vprov-" + subnet;
  }

  static bool serves(const KnownNetwork& network, const Subnet& subnet) {
    return std::ranges::count(network.host_addresses, subnet, &Cidr::subnet) > 0;
  }

  KnownNetwork* find(const NetworkRequest& request) {
    const auto name =
        request.name.empty() && request.bare ? name_from_subnet(request, project_) : request.name;
    KnownNetwork* best = nullptr;
    for (auto& network : networks_) {
      const bool fits = name.empty() ? serves(network, *request.subnet) : network.name == name;
      if (fits && (best == nullptr || network.active)) best = &network;
    }
    return best;
  }

  void check_fit(const KnownNetwork& network, NetworkRequest request, const Card& card) {
    if (!network.is_ours() && !network.active) {
      throw Error(
          card.where, fmt::format("the libvirt network '{}' is stopped, and is not vprov's", network.name),
          fmt::format("Start it with `virsh -c qemu:///system net-start {}`, or choose another network.",
                      network.name));
    }
    if (!network.is_ours() || card.is_public || !settled_.insert(network.name).second) return;
    const auto& hosts = network.host_addresses;
    request.name = network.name;
    if (!request.subnet && !hosts.empty()) request.subnet = hosts.front().subnet();
    if (!request.host && !hosts.empty()) request.host = hosts.front().address;
    const bool comparable = request.bare || (request.host && request.subnet->has_host(*request.host));
    if (comparable && KnownNetwork::parse(network_xml(request, project_)).signature == network.signature)
      return;
    notices_.push_back(
        {fmt::format("the network '{}' is in use, and keeps its present settings", network.name), card.where,
         "They change once its machines are halted and no other project uses it."});
  }

  KnownNetwork design(NetworkRequest request, const Location& where) {
    if (request.name.empty()) request.name = name_from_subnet(request, project_);
    if (!request.bare) {
      if (!request.subnet) request.subnet = free_subnet(request, where);
      require_free(*request.subnet, where);
      if (request.host_v6) require_free(request.host_v6->subnet(), where);
      if (!request.host) request.host = free_host_address(*request.subnet);
      require_sound_addresses(request, where);
    }
    return KnownNetwork::parse(network_xml(request, project_));
  }

  // Whether a network that is stopped, and that this project does not use, is in the way.
  enum class Stopped { counts, is_ignored };

  // What overlaps `subnet`, in words.
  std::optional<std::string> overlap_with(const Subnet& subnet, Stopped stopped) const {
    for (const auto& network : networks_) {
      if (stopped == Stopped::is_ignored && !network.active && !settled_.contains(network.name)) continue;
      for (const auto& host : network.host_addresses) {
        if (host.subnet().overlaps(subnet)) {
          return fmt::format("the network '{}' ({})", network.name, host.subnet().str());
        }
      }
    }
    for (const auto& host : host_) {
      if (host.subnet.overlaps(subnet))
        return fmt::format("the host's device {} ({})", host.device, host.subnet.str());
    }
    return std::nullopt;
  }

  void require_free(const Subnet& subnet, const Location& where) const {
    if (const auto other = overlap_with(subnet, Stopped::is_ignored)) {
      throw Error(where, fmt::format("the subnet {} overlaps {}", subnet.str(), *other),
                  "Choose an address outside it.");
    }
  }

  Subnet free_subnet(const NetworkRequest& request, const Location& where) const {
    std::vector<std::string> candidates;
    for (const auto& machine : machines_) {
      for (const auto& before : machine.attachments) {
        if (before.network == request.name) candidates.push_back(before.address);
      }
    }
    if (request.label == "dhcp") candidates.emplace_back("172.28.128.0");  // As under Vagrant.
    for (const auto* block : {"10.231", "172.27", "192.168"}) {
      for (int third = 130; third < 250; ++third) candidates.push_back(fmt::format("{}.{}.0", block, third));
    }
    for (const auto& candidate : candidates) {
      const auto subnet = Subnet::parse(candidate + "/24");
      if (subnet && !overlap_with(*subnet, Stopped::counts)) return *subnet;
    }
    throw Error(where, "found no free subnet for a network",
                "Name one with libvirt.management_network_address.");
  }

  Address free_host_address(const Subnet& subnet) const {
    const auto is_wanted = [&](const Address& address) {
      return std::ranges::any_of(
          nics_, [&](const Nic& nic) { return nic.card.address && nic.card.address->address == address; });
    };
    auto address = subnet.at(1);
    while (is_wanted(address)) address = address.next();
    return address;
  }

  // Reserving an address would change a network that is not ours. The machine joins it with one more card.
  void replace_foreign_management() {
    for (std::size_t at = 0, count = nics_.size(); at < count; ++at) {
      auto& nic = nics_[at];
      if (nic.index != 0 || (nic.network->is_ours() && nic.network->dhcp_subnet)) continue;
      notices_.push_back(
          {fmt::format("vprov cannot reserve addresses on the network '{}': machines join it with "
                       "their last card, and are managed through a network of their own",
                       nic.network->name),
           nic.card.where});
      nics_.push_back(nic);
      nic.card = {.network = {.label = "management"}};
      choose_network(nic);
    }
  }

  const std::string& project_;
  std::vector<MachineCards>& machines_;
  const std::vector<HostSubnet>& host_;
  std::deque<KnownNetwork> networks_;  // NICs point into it.
  std::deque<Nic> nics_;
  std::set<std::string> settled_;  // The first card on a network decides what it is like.
  std::vector<Problem> notices_;
};

}  // namespace

VPROV_JSON_MEMBERS(Router, address, name_server, is_isolated)

void from_json(const Json& json, Attachment& attachment) {
  attachment = {json.at("card"), json.at("mac"), json.at("network"), json.at("address")};
  read_member(json, "router", attachment.router);
  read_member(json, "rivals", attachment.rivals);
}

void to_json(Json& json, const Attachment& attachment) {
  json = {{"card", attachment.card},
          {"mac", attachment.mac},
          {"network", attachment.network},
          {"address", attachment.address}};
  write_member(json, "router", attachment.router);
  if (!attachment.rivals.empty()) write_member(json, "rivals", attachment.rivals);
}

std::string MachineCards::cluster_address() const {
  const auto found = std::ranges::find_if(attachments, [&](const Attachment& attachment) {
    return attachment.card != 0 && !cards.at(attachment.card).is_public && !attachment.address.empty();
  });
  return (found == attachments.end() ? attachments.at(0) : *found).address;
}

std::vector<NetworkAddress> MachineCards::addresses() const {
  std::vector<NetworkAddress> found;
  for (const auto& attachment : attachments) {
    const auto& card = cards.at(attachment.card);
    if (attachment.card == 0 || card.is_public || attachment.address.empty()) continue;
    // A tunnel has no name, and a bare switch may carry several subnets.
    const bool by_subnet = card.address && (card.network.bare || attachment.network.empty());
    found.push_back(
        {attachment.network + (by_subnet ? " " + card.address->subnet().str() : ""), attachment.address});
  }
  found.push_back({attachments.at(0).network, attachments.at(0).address});
  return found;
}

NetworkPlan plan_networks(const std::string& project, std::vector<MachineCards>& machines,
                          const std::vector<KnownNetwork>& existing, const std::vector<HostSubnet>& host) {
  return Planner(project, machines, existing, host).run();
}

}  // namespace vprov::libvirt
