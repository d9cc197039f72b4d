#include "machines/hosts_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/text.h"
#include "sdk/guest/hosts.h"

namespace vprov {
namespace {

// The full name comes first, because `hostname -f` reports the first.
std::vector<std::string> names_of(const MachineSpec& spec) {
  const auto hostname = spec.vm.text("hostname");
  auto wanted = spec.etc_hosts.aliases;
  wanted.insert(wanted.begin(), {hostname, hostname.substr(0, hostname.find('.')), spec.name});
  std::vector<std::string> names;
  for (const auto& name : wanted) {
    const bool usable =
        !name.empty() && name != "localhost" && name.find_first_of(" \t\r\n#") == std::string::npos;
    if (usable && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

}  // namespace

HostsTable::HostsTable(const std::vector<const MachineState*>& machines) {
  std::string text;
  for (const auto* machine : machines) {
    const auto& instance = machine->instance;
    if (instance.address.empty()) continue;
    rows_.push_back({machine->name(), instance.address, instance.addresses, names_of(instance.spec),
                     instance.spec.etc_hosts.extra_lines});
    text +=
        fmt::format("{} {} {}\n", instance.address, join(rows_.back().names), join(rows_.back().extra_lines));
    for (const auto& [network, address] : instance.addresses)
      text += fmt::format("{} {}\n", network, address);
  }
  digest_ = hex_digest(text).substr(0, 16);
}

// The cluster address, unless the peer is not on that network and is on another of this machine's.
const std::string& HostsTable::Row::address_for(const Row& peer) const {
  const std::string* best = nullptr;
  for (const auto& own : addresses) {
    const bool is_shared = std::ranges::count(peer.addresses, own.network, &NetworkAddress::network) > 0;
    if (is_shared && (best == nullptr || own.address == address)) best = &own.address;
  }
  return best != nullptr ? *best : address;
}

void HostsTable::write_to(Guest& guest, const std::string& machine, const std::stop_token& stop) const {
  const auto own = std::ranges::find(rows_, machine, &Row::machine);
  const auto own_names = own == rows_.end() ? std::vector<std::string>{} : own->names;
  auto input = join(own_names, " ") + "\n";
  for (const auto& row : rows_) {
    // Machines may share a hostname. To each, it means itself.
    auto names = row.names;
    if (row.machine != machine) {
      std::erase_if(names, [&](const auto& name) { return std::ranges::count(own_names, name) > 0; });
    }
    const auto& address = own == rows_.end() ? row.address : row.address_for(*own);
    if (!names.empty()) input += fmt::format("{} {}\n", address, join(names, " "));
  }
  if (own != rows_.end()) input += join(own->extra_lines, "\n");
  guest.require("write /etc/hosts", hosts_script(), As::root, input, stop);
}

}  // namespace vprov
