#include <fmt/core.h>

#include <algorithm>

#include "config/flag_values.h"
#include "config/sections.h"
#include "model/defaults.h"

namespace vprov::docker {
namespace {

void add_forward(const PortSpec& port, ContainerSpec& container_spec, Findings& findings) {
  report_other_options(port.options,
                       {"auto_correct", "disabled", "guest", "host", "host_ip", "id", "protocol"},
                       "forwarded port", findings);
  if (port.is_ssh && !container_spec.has_ssh) {
    findings.notice({"the SSH port is not forwarded without `has_ssh`", port.where});
  } else {
    container_spec.ports.push_back(port);
  }
}

void add_ssh_forward(const MachineSpec& spec, ContainerSpec& container_spec) {
  const auto guest = guest_ssh_port(spec.ssh);
  const bool published = std::ranges::any_of(container_spec.ports, [&](const PortSpec& port) {
    return port.guest == guest && port.protocol == "tcp";
  });
  if (replaces_ssh_forward(spec) || published) return;
  container_spec.ports.push_back(
      {.host = usual_ssh_forward, .guest = guest, .auto_correct = true, .any_will_do = true});
}

void read_addresses(const NetworkSpec& network, NetworkRequest& request) {
  const auto& options = network.options;
  if (network.address) request.subnet = network.address->subnet();
  if (network.address && !network.dhcp) request.address = network.address->address;
  if (const auto subnet = options.text("docker_network__subnet", options.text("subnet")); !subnet.empty()) {
    request.subnet = parse_cidr(subnet, options.text("netmask"), request.where).subnet();
  }
  if (request.subnet && request.subnet->size() < 4) {
    throw Error(request.where, fmt::format("'{}' is not a usable subnet", request.subnet->str()),
                "Check `netmask` and `subnet`.");
  }
  if (request.address && !request.subnet->has_host(*request.address)) {
    throw Error(request.where, fmt::format("{} is not a host's address in {}", request.address->str(),
                                           request.subnet->str()));
  }
}

void read_engine_options(const Settings& options, NetworkRequest& request) {
  auto& body = request.options;
  if (options.flag("docker_network__internal")) body["Internal"] = true;
  if (options.flag("docker_network__attachable")) body["Attachable"] = true;
  if (options.flag("docker_network__ipv6")) body["EnableIPv6"] = true;
  for (const auto& [name, pointer] : {std::pair{"docker_network__driver", "/Driver"},
                                      {"docker_network__gateway", "/IPAM/Config/0/Gateway"},
                                      {"docker_network__ip_range", "/IPAM/Config/0/IPRange"}}) {
    if (const auto* option = options.find(name)) body[Json::json_pointer(pointer)] = option->text();
  }
  for (const auto& option : options.texts("docker_network__opt")) {
    body["Options"].update(flag_value::assignment(option));
  }
  request.aliases = options.texts("docker_connect__alias");
}

// A VM gets a card for each line, on the network that the line names. A container has one card on a network,
// so a machine's second card on one goes to a second network, as do those of its peers.
std::string segment_of(const Settings& options, const std::vector<NetworkRequest>& earlier) {
  const auto name = options.text("libvirt__network_name", options.text("virtualbox__intnet", "false"));
  auto segment = name == "false" ? "" : " " + name;
  const auto is_taken = [&](const NetworkRequest& other) {
    return other.name.empty() && !other.subnet && other.segment == segment;
  };
  while (std::ranges::any_of(earlier, is_taken)) segment += '+';
  return segment;
}

void add_network(const NetworkSpec& network, ContainerSpec& container_spec, Findings& findings) {
  const auto& options = network.options;
  NetworkRequest request{
      .name = options.text("name"), .is_public = network.is_public, .where = options.where};
  std::vector<std::string> honoured{"disabled", "id",     "ip",   "name",
                                    "netmask",  "subnet", "type", "docker_connect__alias"};
  for (const char* name :
       {"attachable", "driver", "gateway", "internal", "ip_range", "ipv6", "opt", "subnet"}) {
    honoured.push_back(fmt::format("docker_network__{}", name));
  }
  if (request.is_public) honoured.emplace_back("bridge");
  if (network.auto_config) honoured.emplace_back("auto_config");
  report_other_options(options, honoured, "network", findings);

  read_addresses(network, request);
  if (request.is_public && request.name.empty()) {
    const auto bridges = options.texts("bridge");
    if (bridges.empty() || !request.subnet) {
      findings.notice({"this public network is left out: a container cannot ask the LAN for an address",
                       request.where, "Give `bridge:` and `ip:`, or the `name:` of a Docker network."});
      return;
    }
    request.options = {{"Driver", "macvlan"}, {"Options", {{"parent", bridges.front()}}}};
  }
  if (container_spec.systemd) request.segment = segment_of(options, container_spec.networks);
  read_engine_options(options, request);
  container_spec.networks.push_back(std::move(request));
}

}  // namespace

void read_networks(const MachineSpec& spec, ContainerSpec& container_spec, Findings& findings) {
  for (const auto& network : networks_of(spec, findings)) {
    findings.attempt([&] { add_network(network, container_spec, findings); });
  }
  for (const auto& port : ports_of(spec, findings)) add_forward(port, container_spec, findings);
  if (container_spec.has_ssh) findings.attempt([&] { add_ssh_forward(spec, container_spec); });
  container_spec.spare_ports = spare_ports_of(spec);
}

}  // namespace vprov::docker
