#include "config/network_plan.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/formats/mac.h"
#include "config/pod_settings.h"
#include "sdk/net/address_pool.h"

namespace vprov::kubernetes {
namespace {

// Set aside for benchmarks, and so not one that a cluster or a Vagrantfile is likely to use.
constexpr const char* shared_network = "198.19.0.0/20";
constexpr const char* usual_dhcp_network = "172.28.128.0/24";

struct Card {
  Instance* machine;
  std::string name;
  Subnet subnet;
  std::optional<Address> address;
  bool is_configured = true;
  Location where;
};

std::vector<Card> cards_of(Instance& machine) {
  std::vector<Card> cards;
  for (const auto& network : read_pod_settings(machine.spec).networks) {
    const auto& given = network.address;
    cards.push_back({&machine, fmt::format("eth{}", cards.size() + 1),
                     given ? given->subnet() : Subnet::parse(usual_dhcp_network).value(),
                     given && !network.dhcp ? std::optional(given->address) : std::nullopt,
                     network.auto_config, network.options.where});
    if (std::ranges::count(cards, cards.back().subnet, &Card::subnet) > 1) {
      throw Error(network.options.where, "a pod can join a network only once", "Use another subnet.");
    }
  }
  cards.push_back({&machine, "vprov0", Subnet::parse(shared_network).value(), {}, true, machine.spec.where});
  return cards;
}

AddressPool& pool_for(const Card& card, std::map<std::string, AddressPool>& pools) {
  const auto& subnet = card.subnet;
  const auto name = subnet.str();
  for (const auto& other : pools) {
    if (other.first == name || !Subnet::parse(other.first)->overlaps(subnet)) continue;
    throw Error(card.where, fmt::format("the networks {} and {} overlap", name, other.first),
                "Give them the same `netmask`, or addresses that lie apart.");
  }
  const AddressPool::Range range{subnet.at(2), subnet.at(subnet.size() - 2)};
  return pools.try_emplace(name, name, std::vector{subnet}, range).first->second;
}

std::string mac_of(const std::string& project, const std::string& machine, const Json& card) {
  const auto hex = hex_digest(to_text(Json::array({project, machine, card.at("network")})));
  return mac_from_digits("02" + hex.substr(0, 10));
}

// Projects differ in it, so a packet that strays into another is dropped.
unsigned long vxlan_id(const std::string& project, const Json& card) {
  return std::stoul(hex_digest(project + text_at(card, "/network")).substr(0, 6), nullptr, 16);
}

bool is_on_network(const Json& card, const std::string& address) {
  return Subnet::parse(card.at("network"))->contains(Address::parse(address).value());
}

}  // namespace

void assign_addresses(const std::vector<Instance*>& machines) {
  std::vector<Card> cards;
  for (auto* machine : machines) std::ranges::move(cards_of(*machine), std::back_inserter(cards));

  std::map<std::string, AddressPool> pools;
  std::vector<AddressRequest> requests;
  for (const auto& card : cards) {
    auto& pool = pool_for(card, pools);
    const auto& name = card.machine->spec.name;
    if (!card.address) {
      auto& request = requests.emplace_back(AddressRequest{&pool, name, {}, card.where});
      for (const auto& former : member(card.machine->notes, "/cards"))
        request.former.push_back(former.at("address"));
    } else if (const auto holder = pool.reserve(*card.address, fmt::format("the machine '{}'", name))) {
      throw Error(card.where, fmt::format("{} already has the address {}", *holder, card.address->str()),
                  "Give each machine its own.");
    }
  }
  const auto allocated = allocate_addresses(requests);

  for (auto* machine : machines) {
    machine->notes["cards"] = Json::array();
    machine->address.clear();
    machine->addresses.clear();
  }
  for (auto next = allocated.begin(); const auto& card : cards) {
    const auto address = card.address ? *card.address : *next++;
    card.machine->notes["cards"].push_back({{"name", card.name},
                                            {"network", card.subnet.str()},
                                            {"address", address.str()},
                                            {"configured", card.is_configured}});
    if (!card.is_configured || address.v6) continue;
    if (card.machine->address.empty()) card.machine->address = address.str();
    if (card.name != "vprov0") card.machine->addresses.push_back({card.subnet.str(), address.str()});
  }
}

void require_outside_networks(const Instance& machine, const std::string& address, std::string_view what) {
  if (!Address::parse(address)) return;
  for (const auto& card : member(machine.notes, "/cards")) {
    if (!is_on_network(card, address)) continue;
    throw Error(machine.spec.where,
                fmt::format("the network {} overlaps the cluster's own: {} has the address {}",
                            text_at(card, "/network"), what, address),
                "Give the private network other addresses.");
  }
}

Json network_member(const Instance& machine, const std::string& tunnel) {
  return {{"name", machine.spec.name},
          {"address", machine.address},
          {"tunnel", tunnel},
          {"cards", machine.notes.at("cards")}};
}

agent::Fields wiring_of(const std::string& project, const std::string& machine, const Json& members) {
  const auto own = std::find_if(members.begin(), members.end(),
                                [&](const Json& one) { return one.at("name") == machine; });
  if (own == members.end()) throw Error("it has no address yet", "Run `vprov up`.");
  const auto& cards = own->at("cards");
  agent::Fields fields{"tunnel=" + text_at(*own, "/tunnel")};
  for (const auto& card : cards) {
    const auto cidr =
        fmt::format(" {}/{}", text_at(card, "/address"), Subnet::parse(card.at("network"))->prefix());
    fields.push_back(fmt::format("card={} {} {}{}", text_at(card, "/name"), vxlan_id(project, card),
                                 mac_of(project, machine, card), card.at("configured") == true ? cidr : ""));
    for (const auto& peer : members) {
      const auto is_same_network = [&](const Json& other) {
        return other.at("network") == card.at("network");
      };
      if (&peer == &*own || std::none_of(peer.at("cards").begin(), peer.at("cards").end(), is_same_network))
        continue;
      fields.push_back(
          fmt::format("peer={} {}", mac_of(project, peer.at("name"), card), text_at(peer, "/tunnel")));
    }
  }
  // The last card is the one that all have. It also leads to names that stand for an address elsewhere.
  for (const auto& peer : members) {
    const auto address = text_at(peer, "/address");
    const auto leads_there = [&](const Json& card) {
      return card.at("configured") == true && is_on_network(card, address);
    };
    if (std::none_of(cards.begin(), cards.end(), leads_there)) fields.push_back("route=" + address);
  }
  return fields;
}

NetworkIdentity network_identity(const std::string& project, const Instance& machine) {
  NetworkIdentity identity;
  for (const auto& card : member(machine.notes, "/cards")) {
    identity.macs.push_back(mac_of(project, machine.spec.name, card));
    identity.addresses.push_back(card.at("address"));
  }
  return identity;
}

}  // namespace vprov::kubernetes
