#include "engine/net/session/router_ports.h"

#include <fmt/core.h>
#include <libvirt/libvirt-qemu.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "base/text.h"
#include "config/net/session/links.h"
#include "sdk/net/host_ports.h"
#include "sdk/ssh/login.h"

namespace vprov::libvirt {
namespace {

const char* const loopback = "127.0.0.1";

fs::path router_ports_file(const Instance& machine) {
  return machine.folder / "router-ports.json";
}

Json read_router_ports(const Instance& machine) {
  const auto file = router_ports_file(machine);
  const auto ports = Json::parse(fs::exists(file) ? read_file(file) : "", nullptr, false);
  return ports.is_object() ? ports : Json::object();
}

// As QEMU writes it. Without an address, it is the one that the router leases.
std::string udp_destination(const PortSpec& forward) {
  return fmt::format("{}:{}", forward.guest_address, forward.guest);
}

int any_free_port(const std::string& protocol) {
  return number_of_port(hold_host_port({.protocol = protocol}, 0));
}

std::string tell_qemu(const Domain& domain, const std::string& command) {
  const auto* action = "open a port to the machine";
  char* answer = nullptr;
  checked(virDomainQemuMonitorCommand(domain.handle(), command.c_str(), &answer,
                                      VIR_DOMAIN_QEMU_MONITOR_COMMAND_HMP),
          action);
  return answer == nullptr ? "" : std::string(trim(take_text(answer, action)));
}

struct RouterPort {
  std::size_t card;
  std::string protocol;
  std::string destination;

  // In the definition, a port that had been taken meanwhile would keep a saved machine from resuming.
  int open(const Domain& domain, int former) const {
    const auto rule = [&](int port) {
      return fmt::format("{} {}:{}:{}", router_id(card), protocol, loopback, port);
    };
    if (former != 0) tell_qemu(domain, "hostfwd_remove " + rule(former));
    std::string refusal;
    for (int attempt = 0; attempt < 5; ++attempt) {
      const int port = attempt == 0 && former != 0 ? former : any_free_port(protocol);
      // QEMU would share a UDP port with another QEMU.
      if (is_host_port_in_use({.protocol = protocol}, port)) continue;
      refusal = tell_qemu(domain, fmt::format("hostfwd_add {}-{}", rule(port), destination));
      if (refusal.empty()) return port;
    }
    throw Error("cannot open a port to the machine: " + refusal,
                "Run `vprov halt -f` for it, and then `vprov up`.");
  }
};

Fd knock_at(int port) {
  Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  std::ignore = ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  return socket;
}

}  // namespace

int sshd_port_of(const Instance& machine) {
  return ssh::Login(direct_ssh_target(machine, {})).port;
}

void open_router_ports(const Domain& domain, const Instance& machine, const Config& config) {
  std::map<std::string, RouterPort> wanted{{"ssh", {0, "tcp", fmt::format(":{}", sshd_port_of(machine))}}};
  for (const auto& forward : config.forwards) {
    if (forward.protocol != "udp") continue;
    wanted[udp_destination(forward)] = {udp_card(forward, config), "udp", udp_destination(forward)};
  }
  const auto before = read_router_ports(machine);
  auto ports = Json::object();
  for (const auto& [key, port] : wanted) ports[key] = port.open(domain, before.value(key, 0));
  if (ports != before) write_atomically(router_ports_file(machine), to_text(ports));
}

SshAccess router_ssh_port(const Instance& machine) {
  return {.host = loopback, .port = read_router_ports(machine).value("ssh", 0), .is_only_way = true};
}

void aim_at_routers(ssh::Forwards& forwards, const Instance& machine) {
  const auto ports = read_router_ports(machine);
  const auto management = Notes::of(machine).attachments.at(0).address;
  forwards.aim([=](const PortSpec& forward) -> SshAccess {
    if (forward.protocol == "udp") return {loopback, ports.at(udp_destination(forward))};
    return {forward.guest_address.empty() ? management : forward.guest_address, forward.guest};
  });
}

Seconds await_greeting(const Instance& machine, const fs::path& heard_mark, Seconds timeout,
                       const std::function<void()>& check, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  const auto waited = [&] { return Seconds(std::chrono::steady_clock::now() - start); };
  const int port = router_ssh_port(machine).port;
  std::vector<Fd> knocks;
  for (Seconds next_knock{}; waited() <= timeout; pause_for(Seconds(0.05), stop)) {
    // The router repeats each one for a minute, and sshd holds them against us. So they grow rarer.
    if (waited() >= next_knock && (knocks.empty() || fs::exists(heard_mark))) {
      next_knock = waited() + Seconds(0.25) * (knocks.size() + 1);
      knocks.push_back(knock_at(port));
    }
    bool is_greeted = false;
    std::erase_if(knocks, [&](const Fd& knock) {
      char greeting = 0;
      const auto count = ::recv(knock.get(), &greeting, 1, 0);
      is_greeted |= count > 0;
      return count >= 0 || errno != EAGAIN;
    });
    if (is_greeted) break;
    check();
  }
  return timeout - waited();
}

}  // namespace vprov::libvirt
