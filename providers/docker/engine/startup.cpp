#include "engine/startup.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/boot_request.h"
#include "engine/container_state.h"
#include "engine/exec/exec.h"
#include "engine/exec/guests.h"
#include "engine/storage/attributes.h"
#include "engine/storage/etc_files.h"
#include "engine/storage/stage_images.h"
#include "engine/systemd.h"
#include "model/defaults.h"
#include "sdk/folders/rsync.h"
#include "sdk/ssh/ssh.h"

namespace vprov::docker {
namespace {

bool can_become_root(Guest& guest, Task& task) {
  try {
    return guest.capture("true", As::root, {}, task.stop()).status == 0;
  } catch (const Error&) {
    return false;
  }
}

// The user that vprov has made trusts no key, and some distributions do not enable sshd.
void open_sshd(const Instance& machine, Guest& guest, Task& task) {
  guest.require("authorise the machine's SSH key", R"sh(umask 077; read -r key; mkdir -p .ssh
grep -qsF -e "$key" .ssh/authorized_keys || printf '\n%s\n' "$key" >>.ssh/authorized_keys)sh",
                As::user, ssh::public_key(machine) + "\n", task.stop());
  guest.require("start sshd, which has_ssh and rsync folders need",
                "systemctl start sshd 2>/dev/null || systemctl start ssh", As::root, {}, task.stop());
}

// The engine has no code for this failure.
bool is_port_failure(const std::string& message) {
  return message.find("port is already allocated") != std::string::npos ||
         message.find("address already in use") != std::string::npos;
}

}  // namespace

Power Startup::start(Instance& machine, Task& task, const std::function<void(Guest&)>& once_running) {
  const auto container_spec = read_container_spec(machine.spec, owner_.root);
  NewIdentity identity(machine.notes.value(identity_note, Identity()), task.stop());
  const bool just_started = power_on(machine, container_spec, task);
  if (!container_spec.remains_running && !container_spec.has_ssh) {
    try {
      if (await_exit(machine, task) != Power::running) return Power::stopped;
      set_up_guest(machine, require_running(machine), just_started, identity, once_running, task);
    } catch (const Error&) {
      if (await_exit(machine, task) != Power::running) return Power::stopped;
      throw;
    }
    return Power::running;
  }
  set_up_guest(machine, require_running(machine), just_started, identity, once_running, task);
  if (container_spec.has_ssh) set_up_over_ssh(machine, task);
  return Power::running;
}

std::unique_ptr<Guest> Startup::take_guest(const Instance& machine, const std::string& container) {
  const std::scoped_lock lock(mutex_);
  auto entry = opened_.extract(container);
  if (entry) return std::move(entry.mapped());
  return exec_guest(engine_, container, machine.spec.ssh.text("shell"),
                    read_container_spec(machine.spec, owner_.root).user);
}

void Startup::set_up_guest(Instance& machine, const Container& container, bool just_started,
                           NewIdentity& identity, const std::function<void(Guest&)>& once_running,
                           Task& task) {
  const auto details = engine_->inspect(container.path() + "/json");
  auto guest = take_guest(machine, container.id);
  if (EtcFiles(machine, container, details).update(*guest, just_started, task.stop())) {
    note_layer(machine, details, *guest, task);
    await_systemd(machine, details, *guest, task);
    identity.give_to(*guest, task);
    machine.notes.erase(identity_note);
    if (machine.spec.scratch) skip_flushes(*guest, task);
    if (boots_as_machine(details) && is_reached_over_ssh(machine.spec)) open_sshd(machine, *guest, task);
  }
  once_running(*guest);
  machine.notes["run"] = run_of(machine, container);
  const std::scoped_lock lock(mutex_);
  opened_[container.id] = std::move(guest);
}

// A port that was free when the container was made may be taken now, and only a new container can have
// another.
// Returns whether the container was stopped.
bool Startup::power_on(Instance& machine, const ContainerSpec& container_spec, Task& task) {
  constexpr int max_corrections = 3;
  for (int corrections = 0;; ++corrections) {
    const auto container = factory_.finish(machine, task);
    if (text_at(container.listing, "/State") == "exited") {
      EtcFiles(machine, container, engine_->inspect(container.path() + "/json")).read(*engine_);
    }
    if (container_spec.systemd && text_at(container.listing, "/State") == "created") {
      install_boot_files(*engine_, container);
    }
    containers_.wire(container, attachments_of(machine));
    const auto reply = engine_->send(
        {"POST", container.path() + (container.power == Power::paused ? "/unpause" : "/start")});
    if (reply.ok()) return container.power == Power::stopped;
    const auto reason = reply.message();
    if (reason.ends_with("Address already in use")) {
      throw Error(container_spec.where,
                  fmt::format("the address {} is already in use by another container", machine.address),
                  "Halt the other project that uses this subnet, or choose another address.");
    }
    if (!is_port_failure(reason))
      throw Error(container_spec.where, "Docker cannot start the container: " + reason);
    if (!engine_->endpoint().is_local()) {
      throw Error(container_spec.where, "a port of the engine's host is already in use: " + reason,
                  "Run `vprov reload`, which opens the machine's ports on this host instead.");
    }
    if (corrections == max_corrections ||
        std::ranges::none_of(container_spec.ports, &PortSpec::auto_correct)) {
      ports_.choose(machine, container_spec, task);  // Names the port and its line, if it can.
      throw Error(container_spec.where, "a host port is already in use: " + reason,
                  "Stop what listens there, or choose another port.");
    }
    factory_.replace(machine, container_spec, task);
  }
}

Container Startup::require_running(const Instance& machine) {
  auto container = containers_.get(machine.spec.name);
  if (container.power != Power::running) throw not_running(*engine_, container.id);
  return container;
}

// Gives a command that is meant to end a moment to do so, before anything is sent to its container.
Power Startup::await_exit(const Instance& machine, Task& task) {
  auto power = containers_.get(machine.spec.name).power;
  for (Seconds delay(0.01); power == Power::running && delay < Seconds(0.5); delay *= 2) {
    pause_for(delay, task.stop());
    power = containers_.get(machine.spec.name).power;
  }
  return power;
}

void Startup::set_up_over_ssh(Instance& machine, Task& task) {
  const ssh::Target target{machine, sshd_of(*engine_, machine, containers_.get(machine.spec.name)),
                           owner_.root};
  const auto timeout = boot_timeout_of(machine.spec);
  std::string failure;
  if (!ssh::wait_for_login(
          target, Seconds(timeout), [&] { require_running(machine); }, task, failure)) {
    throw Error(machine.spec.settings_for("docker").where_is("has_ssh"),
                fmt::format("no SSH login within {} s: {}", timeout, failure),
                "With `has_ssh`, the container's command must start sshd. Without it, vprov needs none.");
  }
  machine.notes["sudo"] = can_become_root(*ssh::connect(target), task);
  rsync_folders(target, task);
}

}  // namespace vprov::docker
