#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/formats/address.h"
#include "model/machine_spec.h"

// A machine's `config.vm.network` lines, parsed. Those that are disabled are left out, and an option with the
// prefix of the machine's provider, such as `libvirt__ip`, wins over the plain one. What is wrong goes to
// `findings`. `options` is the whole line, from which a provider reads its own options and reports the rest.
namespace vprov {

// A private or public network.
struct NetworkSpec {
  bool is_public = false;
  bool dhcp = false;            // `type: "dhcp"`, with which `address` only names the subnet.
  std::optional<Cidr> address;  // `ip` and `netmask`.
  bool auto_config = true;
  Settings options;
};

// A port of the guest that should open on the host.
struct PortSpec {
  std::string host_address = "127.0.0.1";
  int host = 0;  // 0: the engine picks one.
  int guest = 0;
  std::string protocol = "tcp";
  bool auto_correct = false;
  Location where;
  std::string guest_address;  // Empty: the provider's choice.
  bool is_ssh = false;        // It takes the place of the implicit forward to sshd.
  bool any_will_do = false;   // If no spare port is free either, the engine picks one.
  Settings options;
};

struct PortRange {
  int first = 0;
  int last = 0;
};

// The host's end of Vagrant's implicit forward to sshd.
inline constexpr int usual_ssh_forward = 2222;

std::vector<NetworkSpec> networks_of(const MachineSpec& spec, Findings& findings);
std::vector<PortSpec> ports_of(const MachineSpec& spec, Findings& findings);

// Whether the file has a forward with `id: "ssh"`, even a disabled one.
bool replaces_ssh_forward(const MachineSpec& spec);
// `config.vm.usable_port_range`, for `auto_correct`.
PortRange spare_ports_of(const MachineSpec& spec);

// An address with "/prefix", or else with `netmask`. An empty one means 24 bits, or 64 for IPv6.
Cidr parse_cidr(const std::string& address, const std::string& netmask, const Location& where);

}  // namespace vprov
