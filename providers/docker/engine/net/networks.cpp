#include "engine/net/networks.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "config/names.h"
#include "engine/api/pending_creations.h"
#include "engine/api/ssh/ssh_link.h"

namespace vprov::docker {
namespace {

constexpr int own_prefix = 20;

// Where subnets are picked from: away from those that Docker, libvirt, Kubernetes and most Vagrantfiles use.
constexpr auto pools = std::to_array({"10.208.0.0/12", "172.24.0.0/13"});

// Projects start at different places, so that they rarely meet and tend to get the same subnet again.
std::vector<Subnet> candidates_for(const std::string& seed, const std::optional<Address>& former) {
  std::vector<Subnet> subnets;
  if (former && !former->v6) subnets.emplace_back(*former, own_prefix);
  const auto start = std::stoul(hex_digest(seed).substr(0, 4), nullptr, 16);
  for (const char* text : pools) {
    const auto pool = *Subnet::parse(text);
    const auto step = Subnet(pool.at(0), own_prefix).size();
    for (Address::Bits offset = 0; offset < pool.size(); offset += step) {
      subnets.emplace_back(pool.at((start * step + offset) % pool.size()), own_prefix);
    }
  }
  return subnets;
}

EngineNetwork network_from(const Json& details) {
  EngineNetwork network{.id = text_at(details, "/Id"),
                        .name = text_at(details, "/Name"),
                        .project = label_of(details, label::project),
                        .role = label_of(details, label::network),
                        .details = details};
  for (const auto& config : member(details, "/IPAM/Config")) {
    const auto subnet = Subnet::parse(text_at(config, "/Subnet"));
    if (!subnet) continue;
    network.subnets.push_back(*subnet);
    network.gateways.push_back(config.value("Gateway", subnet->at(1).str()));
  }
  return network;
}

// The first address, unless a machine wants that one.
Address gateway_for(const Subnet& subnet, const std::vector<Address>& fixed) {
  auto gateway = subnet.at(1);
  for (auto index = subnet.size() - 2; index > 1 && std::ranges::find(fixed, gateway) != fixed.end();
       --index) {
    gateway = subnet.at(index);
  }
  return gateway;
}

Error no_free_subnet() {
  return Error("no subnet is free for the project's network",
               "Remove unused networks with `docker network prune`.");
}

void check_reuse(const EngineNetwork& network, const NetworkRequest& request, Task& task) {
  if (request.options.empty()) return;
  const auto wanted = request.options.flatten();
  for (const auto& [pointer, value] : wanted.items()) {
    if (member(network.details, pointer) == value) continue;
    task.warn(fmt::format("{}: the Docker network '{}' exists already, and keeps its own {}",
                          request.where.str(), network.name, pointer.substr(pointer.rfind('/') + 1)));
  }
}

}  // namespace

bool EngineNetwork::contains(Address address) const {
  return std::ranges::any_of(subnets, [&](const Subnet& subnet) { return subnet.contains(address); });
}

Networks::Networks(Engine& engine, const Owner& owner) : engine_(engine), owner_(owner) {
  refresh();
}

void Networks::refresh() {
  for (const auto& details : engine_.list("networks")) {
    if (std::ranges::find(networks_, text_at(details, "/Id"), &EngineNetwork::id) == networks_.end()) {
      networks_.push_back(network_from(details));
    }
  }
}

const EngineNetwork* Networks::find(const NetworkRequest& request) const {
  const auto named = std::ranges::find(networks_, request.name, &EngineNetwork::name);
  if (named != networks_.end()) return &*named;
  if (!request.subnet) return nullptr;
  const auto holding = std::ranges::find_if(networks_, [&](const EngineNetwork& network) {
    // The default bridge takes no fixed addresses, and a project hands out all of its own network's.
    const bool open = network.name != "bridge" &&
                      (network.role.empty() || network.role == "subnet" || network.project == owner_.id);
    return open && network.contains(request.address.value_or(request.subnet->at(1)));
  });
  return holding == networks_.end() ? nullptr : &*holding;
}

void Networks::check(const NetworkRequest& request) const {
  if (const auto* network = find(request)) {
    if (!request.address || network->contains(*request.address)) return;
    throw Error(request.where,
                fmt::format("{} is outside the Docker network '{}'", request.address->str(), network->name),
                "Choose an address in it, or leave `name:` out.");
  }
  if (!request.subnet && request.name.empty()) return;  // vprov picks its subnet.
  if (!request.subnet) {
    throw Error(request.where, fmt::format("the Docker network '{}' does not exist", request.name),
                "Create it with `docker network create`, or leave `name:` out.");
  }
  // A public network is meant to share the subnet of a host interface.
  if (const auto other = clash_with(*request.subnet, request.is_public ? Routes::none : Routes::direct);
      !other.empty()) {
    throw Error(request.where, fmt::format("the subnet {} clashes with {}", request.subnet->str(), other),
                "Choose addresses in another subnet.");
  }
}

void Networks::check_own() const {
  const auto is_free = [&](const Subnet& subnet) { return clash_with(subnet, Routes::all).empty(); };
  if (std::ranges::none_of(candidates_for(owner_.id, std::nullopt), is_free)) throw no_free_subnet();
}

const EngineNetwork& Networks::grant(const NetworkRequest& request, const std::vector<Address>& fixed,
                                     Task& task) {
  check(request);
  if (const auto* network = find(request)) {
    check_reuse(*network, request, task);
    if (network->role == "subnet" && network->project != owner_.id && !fs::exists(borrowed_mark(*network))) {
      write_atomically(borrowed_mark(*network), "");
    }
    return *network;
  }
  auto body = request.options;
  body["IPAM"]["Config"][0].emplace("Gateway", gateway_for(*request.subnet, fixed).str());
  const auto* network = create("subnet", *request.subnet, body, request.where);
  return network != nullptr ? *network : grant(request, fixed, task);
}

const EngineNetwork& Networks::own(const std::string& role, const std::optional<Address>& former,
                                   const Json& options) {
  for (const auto& network : networks_) {
    if (network.project == owner_.id && network.role == role) return network;
  }
  for (const auto& subnet : candidates_for(owner_.id + role, former)) {
    if (!clash_with(subnet, Routes::all).empty()) continue;
    // Containers that the user adds get the upper half, and so never a halted machine's address.
    auto body = options;
    body["IPAM"]["Config"][0] = {{"Gateway", subnet.at(1).str()},
                                 {"IPRange", Subnet(subnet.at(subnet.size() / 2), own_prefix + 1).str()}};
    if (const auto* network = create(role, subnet, body, {})) return *network;
  }
  throw no_free_subnet();
}

std::string Networks::clash_with(const Subnet& subnet, Routes routes) const {
  for (const auto& network : networks_) {
    for (const auto& other : network.subnets) {
      if (other.overlaps(subnet)) {
        return fmt::format("the Docker network '{}' ({})", network.name, other.str());
      }
    }
  }
  if (routes == Routes::none) return {};
  const bool is_local = engine_.endpoint().is_local();
  if (auto* link = engine_.ssh_link(); link != nullptr && !far_subnets_) far_subnets_ = link->subnets();
  for (const auto& [device, other, source] :
       is_local ? host_subnets() : far_subnets_.value_or(std::vector<HostSubnet>())) {
    const bool counts = source == HostSubnet::Source::direct_route || routes == Routes::all;
    if (counts && other.overlaps(subnet))
      return fmt::format("{} host's interface {} ({})", is_local ? "this" : "the engine", device,
                         other.str());
  }
  return {};
}

// Null if another program has taken the subnet in the meantime.
const EngineNetwork* Networks::create(const std::string& role, const Subnet& subnet, Json body,
                                      const Location& where) {
  const auto name =
      name_part(fmt::format("vprov_{}{}", owner_.root.filename().string(), network_mark(owner_)) +
                (role == "project" ? "" : "_" + subnet.str()));
  body.update({{"Name", name},
               {"CheckDuplicate", true},
               {"Labels", {{label::project, owner_.id}, {label::network, role}}}});
  body["IPAM"]["Config"][0]["Subnet"] = subnet.str();
  if (subnet.at(0).v6) body["EnableIPv6"] = true;
  const auto reply = send_creation(engine_, owner_, {"POST", "/networks/create", body}, "/networks/" + name);
  refresh();
  if (reply.ok()) {
    const auto made =
        std::ranges::find(networks_, text_at(Json::parse(reply.body), "/Id"), &EngineNetwork::id);
    if (made != networks_.end()) return &*made;
  }
  // A network that is being created has its subnet already, but is not listed yet. vprov's own can go
  // elsewhere.
  const bool is_contested = role != "subnet" && reply.message().find("overlaps") != std::string::npos;
  if (is_contested || !clash_with(subnet, Routes::none).empty()) return nullptr;
  throw Error(where, fmt::format("cannot create a network for {}: {}", subnet.str(), reply.message()));
}

// Projects with the same subnet share one network, and the last to leave removes it.
void Networks::tear_down(const std::vector<std::string>& needed, Task& task) {
  for (const auto& network : networks_) {
    const bool ours = network.project == owner_.id || fs::exists(borrowed_mark(network));
    if (!ours || std::ranges::find(needed, network.name) != needed.end()) continue;
    // The engine itself would overlook halted containers.
    if (const auto users = engine_.list("containers/json", "network", {network.name}); !users.empty()) {
      task.say(fmt::format("keeping the network {}, which {} still uses", network.name,
                           text_at(users, "/0/Names/0").substr(1)));
    } else if (const auto reply = engine_.send({"DELETE", "/networks/" + network.id});
               !reply.ok() && reply.status != 404) {
      throw Error(
          fmt::format("cannot remove the network {}: {}", network.name, reply.message()),
          "No container uses it, so Docker has lost count. Restart Docker, and run `vprov destroy` again.");
    }
    fs::remove(borrowed_mark(network));
  }
}

std::string network_mark(const Owner& owner) {
  return "_" + owner.id.substr(0, 8);
}

}  // namespace vprov::docker
