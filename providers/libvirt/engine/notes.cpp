#include "engine/notes.h"

#include "config/daemon/selection.h"
#include "engine/net/session/router_ports.h"
#include "engine/remote/login.h"
#include "model/defaults.h"

namespace vprov::libvirt {

NLOHMANN_JSON_SERIALIZE_ENUM(Devices, {{Devices::untried, "untried"},
                                       {Devices::emulated, "emulated"},
                                       {Devices::virtio, "virtio"}})

Notes Notes::of(const Instance& machine) {
  const auto& json = machine.notes;
  return {json.value("uri", ""),        json.value("attachments", std::vector<Attachment>{}),
          json.value("definition", ""), json.value("devices", Devices::untried),
          json.value("disks", ""),      json.value("eth_names", false)};
}

void Notes::store_in(Instance& machine) const {
  machine.notes = {
      {"uri", uri},     {"attachments", attachments}, {"definition", definition}, {"devices", devices},
      {"disks", disks}, {"eth_names", eth_names}};
}

Daemon daemon_of(const Instance& machine) {
  return daemon_with(machine, Notes::of(machine).uri);
}

ssh::Target direct_ssh_target(const Instance& machine, const fs::path& root) {
  const auto port = guest_ssh_port(machine.spec.ssh);
  SshAccess access{Notes::of(machine).attachments.at(0).address, port};
  if (const auto daemon = daemon_of(machine); daemon.is_remote()) access.route = route_through(daemon);
  return {machine, access, root};
}

ssh::Target ssh_target(const Instance& machine, const fs::path& root) {
  if (!Notes::of(machine).attachments.at(0).router) return direct_ssh_target(machine, root);
  return {machine, router_ssh_port(machine), root};
}

}  // namespace vprov::libvirt
