#include "engine/container_state.h"

#include <algorithm>

#include "config/remote_request.h"
#include "model/defaults.h"
#include "sdk/ssh/forwards.h"

namespace vprov::docker {

// A container gets a new endpoint on the project's network, and a new /etc/hosts, each time that it starts.
// Podman gives the endpoint no id.
std::string run_of(const Instance& machine, const Container& container) {
  const auto& networks = member(container.listing, "/NetworkSettings/Networks");
  const auto attachments = attachments_of(machine);
  if (attachments.empty() || !networks.contains(attachments[0].network)) return {};
  const auto& endpoint = networks.at(attachments[0].network);
  if (const auto id = text_at(endpoint, "/EndpointID"); !id.empty()) return id.substr(0, 12);
  // 0.3.0 noted the MAC, which was then another at each start.
  const auto mac = text_at(endpoint, "/MacAddress");
  return text_at(machine.notes, "/run") == mac && !mac.empty() ? mac : container.podman_run;
}

Observed observed_as(const Instance& machine, const Container& container) {
  if (container.power == Power::paused) return {Power::paused, "paused"};
  if (container.power != Power::running) return {container.power, "stopped"};
  const auto started = text_at(machine.notes, "/run");
  return {Power::running, "running", !started.empty() && started != run_of(machine, container)};
}

std::vector<ForwardedPort> forwarded_ports(const Instance& machine, const Container& container) {
  std::vector<ForwardedPort> ports;
  if (has_copies_volume(container.listing)) ports = ssh::Forwards::list(machine.folder);
  for (const auto& port : member(container.listing, "/Ports")) {
    if (!port.contains("PublicPort")) continue;
    ports.push_back(
        {text_at(port, "/IP"), port.at("PublicPort"), port.at("PrivatePort"), text_at(port, "/Type")});
  }
  std::ranges::sort(ports, {}, [](const ForwardedPort& port) {
    return std::tie(port.guest, port.protocol, port.host_address);
  });
  return ports;
}

SshAccess sshd_of(Engine& engine, const Instance& machine, const Container& container) {
  const auto guest_port = guest_ssh_port(machine.spec.ssh);
  for (const auto& port : forwarded_ports(machine, container)) {
    if (port.guest != guest_port || port.protocol != "tcp") continue;
    const bool everywhere = port.host_address == "0.0.0.0" || port.host_address == "::";
    if (!everywhere) return {port.host_address, port.host};
    return {has_copies_volume(container.listing) ? "127.0.0.1" : engine.endpoint().host, port.host};
  }
  return {machine.address, guest_port};
}

}  // namespace vprov::docker
