#include <fmt/core.h>

#include "config/sections.h"

namespace vprov::libvirt {
namespace {

// Datagrams are sent from the host, where any other address would mean another computer.
void check_udp_target(PortSpec& port, const Config& config, Reader& options) {
  if (port.guest_address.empty() || udp_card(port, config) != 0) return;
  options.notice("guest_ip",
                 fmt::format("UDP goes to the machine's first card, and not to {}", port.guest_address),
                 "Let the service listen on every address, or name that of a private network.");
  port.guest_address.clear();
}

}  // namespace

std::size_t udp_card(const PortSpec& port, const Config& config) {
  for (std::size_t index = 0; const auto& card : config.cards) {
    const bool is_reached = card.address && card.link == Card::Link::network && !card.network.bare &&
                            (config.daemon.has_networks() || !card.address->address.v6);
    if (is_reached && card.address->address == Address::parse(port.guest_address)) return index;
    ++index;
  }
  return 0;
}

void read_forwards(const MachineSpec& spec, Reader& libvirt, Config& config) {
  for (auto& port : ports_of(spec, libvirt.findings())) {
    Reader options(port.options, libvirt.findings(), "libvirt__");
    options.skip({"auto_correct", "disabled", "guest", "guest_ip", "host", "id", "protocol"});
    const bool on_every_address = options.flag("gateway_ports");
    if (options.text("host_ip").empty()) port.host_address = on_every_address ? "0.0.0.0" : "127.0.0.1";
    // vagrant-libvirt skips the forward called "ssh", so files leave it to collide.
    port.auto_correct |= port.is_ssh;
    options.report_rest("option of a forwarded port");
    if (port.protocol == "udp") check_udp_target(port, config, options);
    config.forwards.push_back(std::move(port));
  }
  if (libvirt.flag("forward_ssh_port") && !replaces_ssh_forward(spec)) {
    config.forwards.push_back({.host = usual_ssh_forward,
                               .guest = 22,
                               .auto_correct = true,
                               .where = libvirt.where("forward_ssh_port")});
  }
  config.spare_ports = spare_ports_of(spec);
}

}  // namespace vprov::libvirt
