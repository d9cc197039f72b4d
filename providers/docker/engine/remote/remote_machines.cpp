#include "engine/remote/remote_machines.h"

#include <fmt/core.h>

#include "base/text.h"
#include "config/remote_request.h"
#include "engine/remote/remote_ports.h"
#include "sdk/silent_task.h"

namespace vprov::docker {

// This file says that the machine has had a container with copies.
fs::path RemoteMachines::mark_of(const std::string& machine) const {
  return owner_.folder / "remote" / file_name_for(machine);
}

std::optional<Container> RemoteMachines::find(const Instance& machine) {
  if (engine_->endpoint().is_local() && !fs::exists(mark_of(machine.spec.name))) return std::nullopt;
  auto container = containers_.find(machine.spec.name);
  return container && has_copies_volume(container->listing) ? container : std::nullopt;
}

Power RemoteMachines::start(Instance& machine, Startup& startup, Task& task) {
  const auto container = find(machine);
  if (!container) {
    // It may have had copies before a reload on the engine's own host.
    return startup.start(machine, task, [&](Guest& guest) { set_copied_folders(guest, machine, {}, task); });
  }
  if (!fs::exists(mark_of(machine.spec.name))) write_atomically(mark_of(machine.spec.name), "");
  RemotePorts ports(machine, read_container_spec(machine.spec, owner_.root));
  copies_.sync_before_start(machine, *container, task);
  const auto power = startup.start(machine, task, [&](Guest& guest) {
    copies_.sync_running(machine, *container, guest, task);
    ports.open(*engine_, *container, task);
  });
  if (power == Power::stopped) copies_.sync_stopped(machine, *container, task);
  return power;
}

bool RemoteMachines::lacks_ports(const Instance& machine, const Container& container) const {
  return container.power == Power::running && has_copies_volume(container.listing) &&
         RemotePorts::are_missing(machine, read_container_spec(machine.spec, owner_.root));
}

void RemoteMachines::reopen_ports(const Instance& machine, const Container& container) {
  if (!lacks_ports(machine, container)) return;
  const auto alone = FileLock::wait_for(machine.folder / "reopen.lock");
  if (!lacks_ports(machine, container)) return;
  SilentTask task({});
  RemotePorts(machine, read_container_spec(machine.spec, owner_.root)).open(*engine_, container, task);
}

void RemoteMachines::after_halt(const Instance& machine, const Container& container, Task& task) {
  ssh::Forwards::stop(machine.folder);
  // vprov has just synced one that was running.
  if (!FolderCopies::serves_a_command(container) && container.power == Power::running &&
      has_copied_folders(machine))
    return;
  try {
    copies_.sync_stopped(machine, container, task);
  } catch (const Error& error) {
    task.warn(error.what());  // The files stay in the volume.
  }
}

void RemoteMachines::before_destroy(const Instance& machine) {
  ssh::Forwards::stop(machine.folder);
  fs::remove(mark_of(machine.spec.name));
}

bool RemoteMachines::is_outdated(const MachineSpec& spec, const std::string& engine) const {
  if (engine.empty() || engine.starts_with("unix://") || fs::exists(mark_of(spec.name))) return false;
  const auto container_spec = read_container_spec(spec, owner_.root);
  return !container_spec.workstation_mounts.empty() || !container_spec.ports.empty();
}

void RemoteMachines::note_new_container(const Instance& machine) {
  if (!engine_->endpoint().is_local()) write_atomically(mark_of(machine.spec.name), "");
}

void RemoteMachines::announce_upgrade(const Instance& machine, Task& task) const {
  if (!is_outdated(machine.spec, engine_->endpoint().identity())) return;
  for (const auto& mount : read_container_spec(machine.spec, owner_.root).workstation_mounts) {
    task.warn(
        fmt::format("{} now shows this host's {}. What it showed until now stays at that path on the "
                    "engine's host",
                    mount.target, mount.source));
  }
}

}  // namespace vprov::docker
