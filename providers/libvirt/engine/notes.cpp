#include "engine/notes.h"

#include "engine/net/session/router_ports.h"
#include "engine/remote/login.h"
#include "model/defaults.h"

namespace vprov::libvirt {

NLOHMANN_JSON_SERIALIZE_ENUM(Devices, {{Devices::untried, "untried"},
                                       {Devices::emulated, "emulated"},
                                       {Devices::virtio, "virtio"}})

Notes Notes::of(const Instance& machine) {
  const auto& json = machine.notes;
  return {uri_of(machine),
          json.value("attachments", std::vector<Attachment>{}),
          json.value("definition", ""),
          json.value("devices", Devices::untried),
          json.value("disks", ""),
          json.value("eth_names", false)};
}

void Notes::store_in(Instance& machine) const {
  machine.notes = {
      {"uri", uri},     {"attachments", attachments}, {"definition", definition}, {"devices", devices},
      {"disks", disks}, {"eth_names", eth_names}};
}

ssh::Target direct_ssh_target(const Instance& machine, const fs::path& root) {
  return {machine, {Notes::of(machine).attachments.at(0).address, guest_ssh_port(machine.spec.ssh)}, root};
}

ssh::Target ssh_target(const Instance& machine, const Daemon& daemon, const fs::path& root) {
  if (!daemon.has_networks()) return {machine, router_ssh_port(machine), root};
  auto target = direct_ssh_target(machine, root);
  if (daemon.is_remote()) target.access.route = route_through(daemon);
  return target;
}

}  // namespace vprov::libvirt
