#include "engine/net/addresses.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "config/names.h"
#include "engine/net/networks.h"
#include "model/members.h"
#include "sdk/net/address_pool.h"

namespace vprov::docker {

VPROV_JSON_MEMBERS(Attachment, network, network_id, address, aliases)

namespace {

// One machine on one network, while addresses are handed out.
struct Nic {
  const EngineNetwork* network;
  std::string address;
  bool needs_address = true;
  std::vector<std::string> aliases;
  Location where;
};

struct MachineNics {
  Instance* machine;
  const ContainerSpec* container_spec;
  std::vector<Attachment> before;
  std::vector<Nic> nics;
  const EngineNetwork* static_network = nullptr;  // Of its first static private address.

  const std::string& name() const { return machine->spec.name; }
  bool had(const std::string& address) const {
    return std::ranges::find(before, address, &Attachment::address) != before.end();
  }
  bool is_on(const EngineNetwork* network) const {
    return std::ranges::find(nics, network, &Nic::network) != nics.end();
  }
};

// The addresses of other projects' containers on one network. The engine is asked only if it matters.
class ForeignContainers {
 public:
  struct Holder {
    std::string name;
    bool running = false;
  };

  ForeignContainers(Engine& engine, const Owner& owner, std::string network)
      : engine_(engine), owner_(owner), network_(std::move(network)) {}

  const Holder* find(const std::string& address) {
    if (!holders_) holders_ = list();
    const auto found = holders_->find(address);
    return found == holders_->end() ? nullptr : &found->second;
  }

 private:
  std::map<std::string, Holder> list() const {
    std::map<std::string, Holder> holders;
    for (const auto& container : engine_.list("containers/json", "network", {network_})) {
      if (label_of(container, label::project) == owner_.id) continue;
      const auto endpoint = member(container, "/NetworkSettings/Networks").value(network_, Json());
      for (const char* key :
           {"/IPAddress", "/GlobalIPv6Address", "/IPAMConfig/IPv4Address", "/IPAMConfig/IPv6Address"}) {
        auto& holder = holders[text_at(endpoint, key)];
        if (holder.running) continue;
        holder = {"the container " + text_at(container, "/Names/0").substr(1),
                  text_at(container, "/State") == "running"};
      }
    }
    return holders;
  }

  Engine& engine_;
  const Owner& owner_;
  std::string network_;
  std::optional<std::map<std::string, Holder>> holders_;
};

// Users number their machines from the bottom of a subnet, so on theirs vprov counts from the top.
AddressPool address_pool(const EngineNetwork& network, ForeignContainers& foreign) {
  const auto& subnet = network.subnets.back();
  const auto half = subnet.size() / 2;
  AddressPool::Range range{subnet.at(1), subnet.at(half - 1)};
  if (network.role != "project" && !network.role.starts_with("dhcp")) {
    range = {subnet.at(half), subnet.at(subnet.size() - 2), true,
             [&foreign](Address address) { return foreign.find(address.str()) != nullptr; }};
  }
  AddressPool pool(network.name, network.subnets, range);
  for (const auto& gateway : network.gateways) {
    if (const auto address = Address::parse(gateway))
      pool.reserve(*address, "the gateway of the network " + network.name);
  }
  return pool;
}

void reserve_static_address(const Nic& nic, const MachineNics& node, AddressPool& pool,
                            ForeignContainers& foreign) {
  auto holder = pool.reserve(*Address::parse(nic.address), fmt::format("the machine '{}'", node.name()));
  if (!holder && !node.had(nic.address)) {
    if (const auto* other = foreign.find(nic.address); other != nullptr && other->running)
      holder = other->name;
  }
  if (!holder) return;
  if (std::ranges::count(nic.network->gateways, nic.address) > 0 && nic.network->subnets.back().size() == 4) {
    throw Error(nic.where,
                fmt::format("{} has two addresses, and Docker takes one for the network's gateway",
                            nic.network->subnets.back().str()),
                "Give that network a wider netmask, or run these machines as VMs.");
  }
  throw Error(nic.where, fmt::format("the address {} is already in use by {}", nic.address, *holder),
              "Choose another address.");
}

bool is_plain_dhcp(const NetworkRequest& request) {
  return request.name.empty() && !request.subnet;
}

void join_declared_networks(std::vector<MachineNics>& cluster, Networks& networks, Task& task) {
  std::vector<Address> fixed;
  for (const auto& node : cluster) {
    for (const auto& request : node.container_spec->networks) {
      if (request.address) fixed.push_back(*request.address);
    }
  }
  for (auto& node : cluster) {
    for (const auto& request : node.container_spec->networks) {
      if (is_plain_dhcp(request)) continue;
      const auto* network = &networks.grant(request, fixed, task);
      if (node.is_on(network)) {
        throw Error(request.where, fmt::format("'{}' is on the network {} twice", node.name(), network->name),
                    "A container has one address on each network. Use another subnet.");
      }
      const bool ours_to_pick = network->role == "subnet" && !request.is_public;
      node.nics.push_back({network, request.address ? request.address->str() : "", ours_to_pick,
                           request.aliases, request.where});
      if (node.static_network == nullptr && request.address && !request.is_public)
        node.static_network = network;
    }
  }
}

// After the file's subnets, so that the ones that vprov picks keep clear of them.
void join_own_networks(std::vector<MachineNics>& cluster, Networks& networks) {
  const auto known =
      std::ranges::find_if(cluster, [](const MachineNics& node) { return !node.before.empty(); });
  auto former = known == cluster.end() ? std::nullopt : Address::parse(known->before[0].address);
  // An imported machine has only the address that it had elsewhere.
  for (const auto& node : cluster) {
    if (!former && node.static_network == nullptr) former = Address::parse(node.machine->address);
  }
  const auto* project = &networks.own("project", former, Json::object());
  for (auto& node : cluster) {
    if (!node.is_on(project)) node.nics.push_back({project});
    std::ranges::stable_partition(node.nics, [&](const Nic& nic) { return nic.network == project; });
    auto& aliases = node.nics[0].aliases;
    aliases.insert(aliases.end(), {node.name(), text_at(node.container_spec->body, "/Hostname")});
    for (std::ptrdiff_t position = 0; const auto& request : node.container_spec->networks) {
      position = std::min(position + 1, std::ssize(node.nics));
      if (!is_plain_dhcp(request)) continue;
      const auto* dhcp = &networks.own("dhcp" + request.segment, std::nullopt, request.options);
      if (node.is_on(dhcp)) continue;
      node.nics.insert(node.nics.begin() + position, {.network = dhcp, .aliases = request.aliases});
    }
  }
}

// Docker routes nothing between networks, yet a name resolves to a static address if its machine has one.
// So a machine that has none also joins the networks where the others have theirs.
void join_peers_networks(std::vector<MachineNics>& cluster) {
  std::vector<const EngineNetwork*> static_networks;
  for (const auto& node : cluster) {
    if (node.static_network != nullptr &&
        std::ranges::find(static_networks, node.static_network) == static_networks.end()) {
      static_networks.push_back(node.static_network);
    }
  }
  for (auto& node : cluster) {
    for (const auto* static_network : static_networks) {
      if (node.static_network == nullptr && !node.is_on(static_network))
        node.nics.push_back({static_network});
    }
  }
}

void choose_addresses(std::vector<MachineNics>& cluster, Engine& engine, const Owner& owner) {
  std::map<const EngineNetwork*, ForeignContainers> foreign;
  std::map<const EngineNetwork*, AddressPool> pools;
  std::vector<Nic*> dynamic;
  std::vector<AddressRequest> requests;
  for (auto& node : cluster) {
    for (auto& nic : node.nics) {
      if (nic.address.empty() && !nic.needs_address) continue;
      const auto [others, is_new] = foreign.try_emplace(nic.network, engine, owner, nic.network->name);
      if (is_new) pools.emplace(nic.network, address_pool(*nic.network, others->second));
      auto& pool = pools.at(nic.network);
      if (!nic.address.empty()) {
        reserve_static_address(nic, node, pool, others->second);
        continue;
      }
      dynamic.push_back(&nic);
      requests.push_back({.pool = &pool, .machine = node.name(), .where = nic.where});
      for (const auto& attachment : node.before) requests.back().former.push_back(attachment.address);
      if (node.before.empty() && !node.machine->address.empty())
        requests.back().former.push_back(node.machine->address);
    }
  }
  for (std::size_t index = 0; const auto& address : allocate_addresses(requests))
    dynamic[index++]->address = address.str();
}

}  // namespace

Json Attachment::endpoint_config() const {
  Json config{{"Aliases", aliases}};
  if (!address.empty()) {
    config["IPAMConfig"][address.find(':') == std::string::npos ? "IPv4Address" : "IPv6Address"] = address;
  }
  return config;
}

std::vector<Attachment> attachments_of(const Instance& machine) {
  return machine.notes.value("networks", std::vector<Attachment>{});
}

std::vector<Instance*> assign_addresses(Engine& engine, const Owner& owner,
                                        const std::vector<Instance*>& machines,
                                        const std::vector<ContainerSpec>& container_specs, Task& task) {
  std::vector<MachineNics> cluster;
  cluster.reserve(machines.size());
  for (auto* machine : machines) {
    cluster.push_back({machine, &container_specs.at(cluster.size()), attachments_of(*machine)});
  }
  Networks networks(engine, owner);
  join_declared_networks(cluster, networks, task);
  join_own_networks(cluster, networks);
  join_peers_networks(cluster);
  choose_addresses(cluster, engine, owner);

  std::vector<Instance*> changed;
  for (const auto& node : cluster) {
    std::vector<Attachment> attachments;
    for (const auto& nic : node.nics) {
      attachments.push_back({nic.network->name, nic.network->id, nic.address, nic.aliases});
      if (attachments.size() == 1 || nic.network == node.static_network) node.machine->address = nic.address;
    }
    auto& addresses = node.machine->addresses = {};
    // The project's network is the first, and peers take it last.
    for (std::size_t turn = 1; turn <= attachments.size(); ++turn) {
      const auto& attachment = attachments[turn % attachments.size()];
      if (!attachment.address.empty()) addresses.push_back({attachment.network, attachment.address});
    }
    node.machine->notes["networks"] = attachments;
    if (!node.before.empty() && attachments != node.before) changed.push_back(node.machine);
  }
  return changed;
}

}  // namespace vprov::docker
