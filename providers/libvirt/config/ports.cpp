#include <fmt/core.h>

#include "config/sections.h"

namespace vprov::libvirt {
namespace {

constexpr int highest_port = 65535;

std::optional<Forward> read_forward(Reader& options) {
  if (options.flag("disabled")) return std::nullopt;
  // vagrant-libvirt skips the forward called "ssh", so files leave it to collide.
  const bool is_ssh = options.text("id") == "ssh";
  Forward forward{.host_address = options.text("host_ip"),
                  .host = options.number("host", 0, highest_port),
                  .guest_address = options.text("guest_ip"),
                  .guest = options.number("guest", 0, highest_port),
                  .auto_correct = options.flag("auto_correct") || is_ssh,
                  .where = options.where()};
  options.required("host");
  options.required("guest");
  if (options.flag("gateway_ports") && forward.host_address.empty()) forward.host_address = "*";
  if (forward.host_address == "*") forward.host_address = "0.0.0.0";
  if (is_among(forward.host_address, {"", "localhost"})) forward.host_address = "127.0.0.1";
  if (!Address::parse(forward.host_address)) {
    options.error("host_ip", fmt::format("'{}' is not an IP address", forward.host_address));
  }
  const bool is_udp = options.choice("protocol", {"tcp", "udp"}, "tcp") == "udp";
  options.report_rest("option of a forwarded port");
  if (!is_udp) return forward;
  options.notice("protocol",
                 fmt::format("UDP port {} is not forwarded: libvirt carries only TCP", forward.host),
                 "Send to the machine's own address, which the host can reach.");
  return std::nullopt;
}

}  // namespace

void read_forwards(const MachineSpec& spec, Reader& libvirt, Config& config) {
  bool has_ssh = false;
  for (const auto& network : spec.networks) {
    if (network.type != "forwarded_port") continue;
    Reader options(network.options, libvirt.findings(), "libvirt__");
    has_ssh |= options.text("id") == "ssh";
    if (const auto forward = read_forward(options)) config.forwards.push_back(*forward);
  }
  if (libvirt.flag("forward_ssh_port") && !has_ssh) {
    config.forwards.push_back({"127.0.0.1", 2222, "", 22, true, libvirt.where("forward_ssh_port")});
  }
  if (const auto* range = spec.vm.find("usable_port_range"); range != nullptr && range->value.is_array()) {
    config.first_spare_port = range->value.at(0);
    config.last_spare_port = range->value.at(1);
  }
}

}  // namespace vprov::libvirt
