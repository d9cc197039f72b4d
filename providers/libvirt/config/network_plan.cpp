#include "config/network_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "config/names.h"
#include "config/seating.h"

namespace vprov::libvirt {
namespace {

// What the file fixes is settled first, so that no choice of ours stands in its way.
enum class Fixed { name_and_subnet, subnet, no_subnet };

Fixed what_is_fixed(const NetworkWish& wish) {
  if (!wish.subnet) return Fixed::no_subnet;
  return wish.name.empty() ? Fixed::subnet : Fixed::name_and_subnet;
}

void require_sound_addresses(const NetworkWish& wish, const Location& where) {
  if (!wish.subnet->has_host(*wish.host)) {
    throw Error(where, fmt::format("the host cannot have {} in {}", wish.host->str(), wish.subnet->str()),
                "Give the network a wider netmask, or another libvirt__host_ip.");
  }
  for (const auto& end : {wish.dhcp_start, wish.dhcp_stop}) {
    if (!wish.dhcp || !end || wish.subnet->contains(*end)) continue;
    throw Error(
        where,
        fmt::format("the DHCP range cannot reach {}, which is outside {}", end->str(), wish.subnet->str()),
        "Correct libvirt__dhcp_start and libvirt__dhcp_stop.");
  }
}

class Planner {
 public:
  Planner(const std::string& project, std::vector<Member>& members, const std::vector<KnownNetwork>& existing,
          const std::vector<HostAddress>& host)
      : project_(project), members_(members), host_(host) {
    for (auto network : existing) {
      const auto own_claims =
          std::erase_if(network.claims, [&](auto& claim) { return claim.project == project; });
      // A network that only this project's idle machines use is designed afresh, to follow the file.
      const bool is_free = own_claims > 0 && network.claims.empty() && !network.busy && !network.keep;
      if (!is_free) networks_.push_back(std::move(network));
    }
    for (auto& member : members) {
      for (std::size_t card = 0; card < member.cards.size(); ++card) {
        seats_.push_back({&member, card, member.cards[card]});
      }
    }
  }

  NetworkPlan run() {
    for (const auto turn : {Fixed::name_and_subnet, Fixed::subnet, Fixed::no_subnet}) {
      for (auto& seat : seats_) {
        if (what_is_fixed(seat.card.network) == turn) plug_in(seat);
      }
    }
    replace_foreign_management();
    attach(project_, seats_);
    return {{networks_.begin(), networks_.end()}, notices_};
  }

 private:
  void plug_in(Seat& seat) {
    if (seat.card.link != Card::Link::network) return;
    auto wish = seat.card.network;
    if (wish.name.empty() && !wish.label.empty()) wish.name = project_network_name(project_, wish.label);
    seat.network = find(wish);
    if (seat.network != nullptr) {
      report_disagreement(seat);
      check_fit(*seat.network, wish, seat.card);
    } else if (seat.card.is_public) {
      throw Error(seat.card.where, fmt::format("libvirt has no network '{}'", wish.name),
                  "Create it, or name a device of the host with dev:.");
    } else {
      seat.network = &networks_.emplace_back(design(wish, seat.card.where));
      settled_.insert(seat.network->name);
    }
  }

  // A card that says nothing of its network agrees with any other.
  void report_disagreement(const Seat& seat) {
    const auto& first = *std::ranges::find(seats_, seat.network, &Seat::network);
    const auto& wish = seat.card.network;
    const auto& decided = first.card.network;
    if ((wish.dhcp || !decided.dhcp) && (wish.forward == "nat" || wish.forward == decided.forward)) return;
    notices_.push_back({fmt::format("the network '{}' takes its DHCP and forward mode from {}",
                                    seat.network->name, first.card.where.str()),
                        seat.card.where, "Give every card on it the same options."});
  }

  static std::string name_from_subnet(const NetworkWish& wish, const std::string& project) {
    const auto subnet = plain_name(wish.subnet->str());
    return wish.bare ? project_network_name(project, subnet) : "vprov-" + subnet;
  }

  static bool serves(const KnownNetwork& network, const Subnet& subnet) {
    return std::ranges::count(network.host_addresses, subnet, &Cidr::subnet) > 0;
  }

  KnownNetwork* find(const NetworkWish& wish) {
    const auto name = wish.name.empty() && wish.bare ? name_from_subnet(wish, project_) : wish.name;
    KnownNetwork* best = nullptr;
    for (auto& network : networks_) {
      const bool fits = name.empty() ? serves(network, *wish.subnet) : network.name == name;
      if (fits && (best == nullptr || network.active)) best = &network;
    }
    return best;
  }

  void check_fit(const KnownNetwork& network, NetworkWish wish, const Card& card) {
    if (!network.is_ours() && !network.active) {
      throw Error(
          card.where, fmt::format("the libvirt network '{}' is stopped, and is not vprov's", network.name),
          fmt::format("Start it with `virsh net-start {}`, or choose another network.", network.name));
    }
    if (!network.is_ours() || card.is_public || !settled_.insert(network.name).second) return;
    const auto& hosts = network.host_addresses;
    wish.name = network.name;
    if (!wish.subnet && !hosts.empty()) wish.subnet = hosts.front().subnet();
    if (!wish.host && !hosts.empty()) wish.host = hosts.front().address;
    const bool comparable = wish.bare || (wish.host && wish.subnet->has_host(*wish.host));
    if (comparable && KnownNetwork::parse(network_xml(wish, project_)).signature == network.signature) return;
    notices_.push_back(
        {fmt::format("the network '{}' is in use, and keeps its present settings", network.name), card.where,
         "They change once its machines are halted and no other project uses it."});
  }

  KnownNetwork design(NetworkWish wish, const Location& where) {
    if (wish.name.empty()) wish.name = name_from_subnet(wish, project_);
    if (!wish.bare) {
      if (!wish.subnet) wish.subnet = free_subnet(wish, where);
      require_free(*wish.subnet, where);
      if (wish.host_v6) require_free(wish.host_v6->subnet(), where);
      if (!wish.host) wish.host = free_host_address(*wish.subnet);
      require_sound_addresses(wish, where);
    }
    return KnownNetwork::parse(network_xml(wish, project_));
  }

  // Whether a network that is stopped, and that this project does not use, is in the way.
  enum class Stopped { counts, is_ignored };

  // What overlaps `subnet`, in words.
  std::optional<std::string> rival_of(const Subnet& subnet, Stopped stopped) const {
    for (const auto& network : networks_) {
      if (stopped == Stopped::is_ignored && !network.active && !settled_.contains(network.name)) continue;
      for (const auto& host : network.host_addresses) {
        if (host.subnet().overlaps(subnet)) {
          return fmt::format("the network '{}' ({})", network.name, host.subnet().str());
        }
      }
    }
    for (const auto& [device, cidr] : host_) {
      if (cidr.subnet().overlaps(subnet)) {
        return fmt::format("the host's device {} ({})", device, cidr.subnet().str());
      }
    }
    return std::nullopt;
  }

  void require_free(const Subnet& subnet, const Location& where) const {
    if (const auto rival = rival_of(subnet, Stopped::is_ignored)) {
      throw Error(where, fmt::format("the subnet {} overlaps {}", subnet.str(), *rival),
                  "Choose an address outside it.");
    }
  }

  Subnet free_subnet(const NetworkWish& wish, const Location& where) const {
    std::vector<std::string> candidates;
    for (const auto& member : members_) {
      for (const auto& before : member.attachments) {
        if (before.network == wish.name) candidates.push_back(before.address);
      }
    }
    if (wish.label == "dhcp") candidates.emplace_back("172.28.128.0");  // As under Vagrant.
    for (const auto* block : {"10.231", "172.27", "192.168"}) {
      for (int third = 130; third < 250; ++third) candidates.push_back(fmt::format("{}.{}.0", block, third));
    }
    for (const auto& candidate : candidates) {
      const auto subnet = Subnet::parse(candidate + "/24");
      if (subnet && !rival_of(*subnet, Stopped::counts)) return *subnet;
    }
    throw Error(where, "found no free subnet for a network",
                "Name one with libvirt.management_network_address.");
  }

  Address free_host_address(const Subnet& subnet) const {
    const auto is_wanted = [&](const Address& address) {
      return std::ranges::any_of(seats_, [&](const Seat& seat) {
        return seat.card.address && seat.card.address->address == address;
      });
    };
    auto address = subnet.at(1);
    while (is_wanted(address)) address = address.next();
    return address;
  }

  // Reserving an address would change a network that is not ours. The machine joins it with one more card.
  void replace_foreign_management() {
    for (std::size_t at = 0, count = seats_.size(); at < count; ++at) {
      auto& seat = seats_[at];
      if (seat.index != 0 || (seat.network->is_ours() && seat.network->dhcp_subnet)) continue;
      notices_.push_back(
          {fmt::format("vprov cannot reserve addresses on the network '{}': machines join it with "
                       "their last card, and are managed through a network of their own",
                       seat.network->name),
           seat.card.where});
      seats_.push_back(seat);
      seat.card = {.network = {.label = "management"}};
      plug_in(seat);
    }
  }

  const std::string& project_;
  std::vector<Member>& members_;
  const std::vector<HostAddress>& host_;
  std::deque<KnownNetwork> networks_;  // Seats point into it.
  std::deque<Seat> seats_;
  std::set<std::string> settled_;  // The first card on a network decides what it is like.
  std::vector<Problem> notices_;
};

}  // namespace

void from_json(const Json& json, Attachment& attachment) {
  attachment = {json.at("card"), json.at("mac"), json.at("network"), json.at("address")};
}

void to_json(Json& json, const Attachment& attachment) {
  json = {{"card", attachment.card},
          {"mac", attachment.mac},
          {"network", attachment.network},
          {"address", attachment.address}};
}

std::string Member::cluster_address() const {
  const auto found = std::ranges::find_if(attachments, [&](const Attachment& attachment) {
    return attachment.card != 0 && !cards.at(attachment.card).is_public && !attachment.address.empty();
  });
  return (found == attachments.end() ? attachments.at(0) : *found).address;
}

NetworkPlan plan_networks(const std::string& project, std::vector<Member>& members,
                          const std::vector<KnownNetwork>& existing, const std::vector<HostAddress>& host) {
  return Planner(project, members, existing, host).run();
}

}  // namespace vprov::libvirt
