#include "engine/remote/remote_ports.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "config/remote_request.h"
#include "engine/exec/exec.h"
#include "engine/exec/helper_container.h"
#include "model/defaults.h"
#include "sdk/modules.h"

namespace vprov::docker {
namespace {

// The workstation has no other way to sshd, even if the file has turned that forward off.
std::vector<PortSpec> ports_to_open(const Instance& machine, const ContainerSpec& container_spec) {
  std::vector<PortSpec> ports;
  const auto lacks = [&](const auto& is_it) { return std::ranges::none_of(ports, is_it); };
  for (const auto& port : container_spec.ports) {
    if (port.protocol != "tcp" && port.protocol != "udp") {
      throw Error(port.where, fmt::format("a remote engine cannot forward {} ports", port.protocol),
                  "Remove it, or use an engine on this host.");
    }
    const auto key = [](const PortSpec& it) {
      return std::tie(it.host_address, it.host, it.guest, it.protocol);
    };
    if (lacks([&](const PortSpec& other) { return key(other) == key(port); })) ports.push_back(port);
  }
  const auto sshd = guest_ssh_port(machine.spec.ssh);
  if (container_spec.has_ssh &&
      lacks([&](const PortSpec& port) { return port.guest == sshd && port.protocol == "tcp"; }))
    ports.push_back({.guest = sshd});
  return ports;
}

ssh::Forwards fresh_forwards(const Instance& machine, const ContainerSpec& container_spec) {
  ssh::Forwards::stop(machine.folder);
  return {ports_to_open(machine, container_spec), container_spec.spare_ports};
}

constexpr const char* port_purpose = "prepare the container for forwarded ports";

void install_program(Engine& engine, const Container& container, const std::string& archive, Task& task) {
  engine.require(port_purpose, {.method = "PUT",
                                .path = container.path() + "/archive?path=" + copies_folder,
                                .stop = task.stop(),
                                .upload = beside_module(archive)});
}

void try_connector(Engine& engine, const Container& container, Task& task) {
  Captured trial;
  const Json command{{"Cmd", Json::array({connector_file})}, {"User", "0"}};
  if (Exec(engine, container.id, command, task.stop()).run({}, trial.sink(), {}) == 0) return;
  throw Error(fmt::format("cannot {}: {}", port_purpose, trim(trial.out + trial.err)),
              "Forwarded ports need an engine of this host's architecture.");
}

// Shell code that starts the relay for the UDP ones among `ports`. Empty if there are none.
std::string udp_relay(const std::vector<ssh::Forwards::Port>& ports, std::vector<std::string> tunnel,
                      const std::string& address) {
  tunnel.insert(tunnel.end(), {"--", fs::path(copies_folder) / "vprov-udp-outlet"});
  std::vector<std::string> relayed;
  for (const auto& [port, host] : ports) {
    if (port.protocol != "udp") continue;
    tunnel.insert(tunnel.end(), {address, std::to_string(port.guest)});
    relayed.insert(relayed.end(),
                   {port.host_address, std::to_string(host), address, std::to_string(port.guest)});
  }
  if (relayed.empty()) return {};
  relayed.insert(relayed.begin(), {library_folder() / "vprov-udp-relay", "--tunnel",
                                   "exec " + shell_join(tunnel), "/dev/null"});
  return shell_join(relayed);
}

}  // namespace

RemotePorts::RemotePorts(const Instance& machine, const ContainerSpec& container_spec)
    : machine_(machine), forwards_(fresh_forwards(machine, container_spec)) {}

void RemotePorts::open(Engine& engine, const Container& container, Task& task) {
  if (forwards_.ports().empty()) return;
  install_program(engine, container, "docker-connect.tar", task);
  try_connector(engine, container, task);
  std::vector<std::string> addresses{machine_.address};
  for (const auto& attachment : attachments_of(machine_)) {
    if (!attachment.address.empty() && attachment.address != machine_.address)
      addresses.push_back(attachment.address);
  }
  const auto& endpoint = engine.endpoint();
  const std::vector<std::string> forwarder{
      beside_module("docker-forward"), endpoint.name,
      endpoint.certificates.empty() ? "" : fs::absolute(endpoint.certificates),
      endpoint.verify ? "verify" : "trust", container.id};
  Program program{forwarder};
  for (const auto& [port, host] : forwards_.ports()) {
    if (port.protocol != "tcp") continue;
    program.argv.insert(program.argv.end(), {port.host_address, std::to_string(host),
                                             std::to_string(port.guest), join(addresses, " ")});
  }
  const auto relay = udp_relay(forwards_.ports(), forwarder, machine_.address);
  if (!relay.empty()) install_program(engine, container, "docker-udp-outlet.tar", task);
  forwards_.start(program, machine_.folder, task, relay.empty() ? ":" : relay);
}

bool RemotePorts::are_missing(const Instance& machine, const ContainerSpec& container_spec) {
  return (container_spec.has_ssh || !container_spec.ports.empty()) && !ssh::Forwards::are_up(machine.folder);
}

}  // namespace vprov::docker
