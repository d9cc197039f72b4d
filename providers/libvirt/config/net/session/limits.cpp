// What a file may ask for, and a session daemon cannot do.
#include <fmt/core.h>

#include "config/sections.h"

namespace vprov::libvirt {
namespace {

void report_idle_settings(Reader& settings, const Names& names) {
  for (const auto& name : names) {
    if (const auto* given = settings.take(name); given == nullptr || given->value == false) continue;
    settings.notice(name, fmt::format("'{}' has no effect on qemu:///session", name));
  }
}

void report_network(Reader& settings, const std::string& name, const std::string& mode) {
  if (const auto given = settings.text(name); !given.empty()) {
    settings.notice(name, fmt::format("on qemu:///session, the network '{}' is the project's own", given),
                    "To join one of libvirt's, use qemu:///system.");
  }
  if (const auto given = settings.text(mode); given == "route" || given == "open") {
    settings.notice(mode, fmt::format("on qemu:///session, the mode '{}' works as 'nat'", given));
  }
}

void report_card(const NetworkSpec& network, Findings& findings) {
  Reader options(network.options, findings, "libvirt__");
  if (network.is_public) {
    return options.error("", "qemu:///session cannot put a machine on a public network",
                         "Use a private network and forwarded ports, or qemu:///system.");
  }
  report_network(options, "network_name", "forward_mode");
  report_idle_settings(options,
                       {"autostart", "dhcp_bootp_file", "dhcp_bootp_server", "domain_name", "driver_name",
                        "driver_queues", "forward_device", "iface_name", "ipv6_address", "tftp_root"});
  if (!options.flag("always_destroy", true)) {
    options.notice("always_destroy", "on qemu:///session, no network outlives its machines");
  }
}

}  // namespace

void fit_to_session(const MachineSpec& spec, Reader& libvirt, Config& config) {
  auto& findings = libvirt.findings();
  // Only vprov can start what a machine needs beside its QEMU.
  config.autostart = false;
  report_idle_settings(libvirt, {"autostart", "management_network_autostart", "management_network_domain",
                                 "management_network_keep", "management_network_mtu"});
  report_network(libvirt, "management_network_name", "management_network_mode");
  for (const auto& network : networks_of(spec, findings)) report_card(network, findings);

  for (auto& card : config.cards) {
    if (card.link != Card::Link::network) continue;
    card.details.clear();
    if (&card == config.cards.data() || card.is_public || card.network.bare) continue;
    findings.notice({"on qemu:///session, machines reach each other on this network, but the host does not",
                     card.where, "Forward a port for what the host needs."});
  }
  if (const auto* host = spec.ssh.find("host");
      host != nullptr && !is_among(host->text(), {"127.0.0.1", "localhost"})) {
    findings.notice(
        {"config.ssh.host has no effect on qemu:///session, where SSH goes through a port on 127.0.0.1",
         host->where});
  }
  for (const auto& port : config.forwards) {
    if (port.protocol != "udp" || !config.cards.at(udp_card(port, config)).network.forward.empty()) continue;
    findings.notice({"on qemu:///session, no UDP answer comes back from an isolated network", port.where});
  }
}

}  // namespace vprov::libvirt
