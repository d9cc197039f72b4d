// Making a machine, and keeping its definition up to date.
#include <fmt/core.h>

#include "base/formats/digest.h"
#include "config/names.h"
#include "engine/guest/cloud_init.h"
#include "engine/guest/device_names.h"
#include "engine/host/facts.h"
#include "engine/host/session.h"
#include "engine/machine/machine.h"
#include "engine/net/host_devices.h"
#include "sdk/ssh/forwards.h"

namespace vprov::libvirt {

void Machine::require_no_file_at_sockets() const {
  for (const auto& [path, where] : config_.sockets) {
    using enum fs::file_type;
    if (const auto type = file_type_on_host(connection_, path);
        type == not_found || type == unknown || type == socket)
      continue;
    throw Error(where, fmt::format("{} exists, and QEMU would replace it with a socket", path),
                "Choose another path.");
  }
}

std::string Machine::free_name() const {
  const auto prefix = config_.name_prefix.value_or(owner_.root.filename().string() + "_");
  auto name = plain_name(prefix) + plain_name(instance_.spec.name);
  const auto suffix = domain_uuid(owner_.id, instance_.spec.name).substr(0, 8);
  if (Domain::is_name_taken(connection_, name) || !config_.name_prefix) name += "_" + suffix;
  return fits_sockets(daemon_, name) ? name : suffix;
}

// The domain comes last, so that a machine that exists has all of its disks.
void Machine::create() {
  findings_.throw_errors();
  if (const auto domain = find()) {
    if (!domain->is_active() && !domain->is_saved()) define();
    return;
  }
  if (config_.emulator.empty()) {
    require_driver(connection_, config_.driver, config_.architecture, driver_line());
    if (config_.uefi) require_uefi(connection_, config_);
  }
  require_versions(connection_);
  end_host_processes();
  // Better to hear of a path, a port or an address in use before anything is made.
  require_no_file_at_sockets();
  std::ignore = ssh::Forwards(config_.forwards, config_.spare_ports);
  std::ignore = networks_->prepare_boot(cards());

  notes_.definition.clear();
  notes_.devices = Devices::untried;
  notes_.eth_names = instance_.box && stands_in_for_eth_names(*instance_.box);
  storage().remove();
  try {
    storage().create_overlays();
    define();
  } catch (...) {
    if (!find()) storage().remove();
    throw;
  }
}

Devices Machine::likely_devices() const {
  if (notes_.devices != Devices::untried) return notes_.devices;
  return is_from_virtualbox() ? Devices::emulated : Devices::virtio;
}

Domain Machine::define_with(Devices devices) {
  findings_.throw_errors();
  DomainParts parts{.project = owner_.id,
                    .machine = instance_.spec.name,
                    .attachments = notes_.attachments,
                    .virtualbox_slots = is_from_virtualbox() || config_.virtualbox_names,
                    .emulated_devices = devices == Devices::emulated};
  for (std::size_t index = 0; const auto& card : config_.cards) {
    if (card.link == Card::Link::host_device)
      parts.host_devices[index] = find_host_device(look_at_host(connection_), card, task_);
    ++index;
  }
  parts.socket_folder = networks_->socket_folder();
  storage().prepare(parts);
  if (const auto seed = seed_for(owner_.id, instance_, config_, notes_))
    parts.seed = storage().write_seed(*seed);
  shared_folders_.prepare(parts);

  const HostLock lock(connection_, "libvirt's domain names", task_);
  auto existing = find();
  parts.name = existing ? existing->name() : free_name();
  const auto xml = domain_xml(config_, parts);
  const auto digest = hex_digest(xml);
  // What the user has changed with libvirt's own tools stays for as long as the file does.
  auto domain =
      existing && digest == notes_.definition ? std::move(*existing) : Domain::define(connection_, xml);
  notes_.definition = digest;
  domain.set_autostart(config_.autostart);
  return domain;
}

}  // namespace vprov::libvirt
