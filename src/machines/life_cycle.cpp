#include "machines/life_cycle.h"

#include <fmt/core.h>

#include "base/workers.h"
#include "machines/faults.h"
#include "machines/folder_rounds.h"
#include "sdk/folders/copied_folders.h"
#include "sdk/ssh/forwards.h"
#include "sdk/ssh/ssh.h"
#include "state/snapshot_catalog.h"

namespace vprov::machines {
namespace {

void enter_phase(Cluster& cluster, MachineState& machine, MachineState::Phase phase) {
  machine.phase = phase;
  cluster.store().save(machine);
}

// What a provider has noted must be stored even if it then fails.
void then_save(Cluster& cluster, const MachineState& machine, const std::function<void()>& call) {
  try {
    call();
  } catch (...) {
    cluster.store().save(machine);
    throw;
  }
  cluster.store().save(machine);
}

void create(Cluster& cluster, MachineState& machine, Task& task) {
  const auto name = machine.name();
  fs::remove_all(cluster.store().folder() / Store::log_folder(name));
  const auto reserved = machine;
  enter_phase(cluster, machine, MachineState::Phase::creating);
  try {
    then_save(cluster, machine, [&] { cluster.provider_of(name).create(machine.instance, task); });
  } catch (...) {
    // If the engine cannot even clean up, the phase stays, and the next command tries again.
    problems_of([&] {
      auto cleaning = cluster.steady_task(name);
      cluster.provider_of(name).destroy(machine.instance, cleaning);
      cluster.store().save(machine = reserved);
    });
    throw;
  }
}

void write_etc_hosts(Cluster& cluster, MachineState& machine, Task& task) {
  const auto& name = machine.name();
  auto& provider = cluster.provider_of(name);
  const auto traits = provider.traits(machine.instance.spec);
  try {
    if (traits.has_guest && !traits.mounts_hosts_file)
      cluster.hosts_table().write_to(cluster.guest(name), name, task.stop());
    machine.hosts = cluster.hosts_table().digest();
  } catch (const Error& error) {
    if (provider.observe({&machine.instance}).front().power == Power::running) {
      if (dynamic_cast<const ScriptFailed*>(&error) == nullptr) throw;
      // An image without a shell can still serve, and one with steps will fail at the first.
      return task.warn(
          fmt::format("{}; it may not know the other machines' names", error.problems().front().what));
    }
    cluster.registry().set_power(name, Power::stopped);
    if (!traits.may_exit) throw;
  }
}

void bring_up(Cluster& cluster, MachineState& machine, Task& task, const std::function<Power()>& start) {
  const auto name = machine.name();
  cluster.disconnect(name);
  enter_phase(cluster, machine, MachineState::Phase::starting);
  then_save(cluster, machine, [&] {
    cluster.registry().set_power(name, start());
    cluster.registry().set_booted(name);
    set_copies_in_use(machine.instance, has_copied_folders(machine.instance));
    if (cluster.registry().is_running(name)) write_etc_hosts(cluster, machine, task);
    if (cluster.registry().is_running(name)) restore_faults(cluster, machine.instance, task);
    machine.phase = MachineState::Phase::ready;
  });
  if (const auto key = ssh::private_key_file(machine.instance); fs::exists(key)) {
    cluster.store().dotfolder().link_private_key(name, machine.instance.spec.provider, key);
  }
}

// The machine stays in the registry, without an address, until its provider has released the networks.
void forget(Cluster& cluster, MachineState& machine) {
  const auto& store = cluster.store();
  const auto spec = machine.instance.spec;
  cluster.registry().set_power(spec.name, Power::not_created);
  store.histories().replace(spec.name, store.histories().of(spec.name).kept_stages());
  store.dotfolder().unmark_provisioned(spec.name);
  store.dotfolder().unlink_private_key(spec.name, ssh::private_key_file(machine.instance));
  store.erase_files(spec.name);
  const auto order = machine.order;
  machine = store.new_machine(spec);
  machine.order = order;
  store.save(machine);
}

}  // namespace

void boot(Cluster& cluster, const std::string& name) {
  auto& machine = cluster.registry().at(name);
  auto task = cluster.task(name);
  if (!machine.exists()) create(cluster, machine, task);
  bring_up(cluster, machine, task, [&] { return cluster.provider_of(name).start(machine.instance, task); });
}

void reboot(Cluster& cluster, const std::string& name, const std::stop_token& stop) {
  auto& machine = cluster.registry().at(name);
  EventTask task(cluster.services().listener, name, stop);
  const auto resting = rest_folders(cluster, name);
  bring_up(cluster, machine, task, [&] {
    cluster.provider_of(name).reboot(machine.instance, task);
    return Power::running;
  });
}

void halt(Cluster& cluster, const std::string& name, Halt how) {
  auto task = cluster.task(name);
  const auto resting = rest_folders(cluster, name);
  cluster.disconnect(name);
  cluster.provider_of(name).halt(cluster.registry().at(name).instance, how, task);
  cluster.registry().set_power(name, Power::stopped);
}

void finish_halt_if_stopped(Cluster& cluster, const std::string& name) {
  if (cluster.registry().observed(name).power != Power::stopped) return;
  const auto& machine = cluster.registry().at(name).instance;
  if (holds_copies(machine) || ssh::Forwards::are_up(machine.folder)) halt(cluster, name, Halt::forced);
}

void suspend(Cluster& cluster, const std::string& name) {
  auto task = cluster.task(name);
  const auto resting = rest_folders(cluster, name);
  cluster.disconnect(name);
  cluster.provider_of(name).suspend(cluster.registry().at(name).instance, task);
  cluster.registry().set_power(name, Power::paused);
}

void reconfigure(Cluster& cluster, const MachineSpec& wanted) {
  auto& machine = cluster.registry().at(wanted.name);
  auto& provider = cluster.provider_of(wanted.name);
  auto task = cluster.task(wanted.name);
  auto changed = machine.instance;
  changed.spec = wanted;
  std::vector<Instance*> instances;
  const auto groups = cluster.registry().by_provider();
  for (auto* other : groups.at(wanted.provider))
    instances.push_back(other == &machine ? &changed : &other->instance);
  provider.set_up_networks(instances, task);

  machine.instance.address = changed.address;
  machine.instance.addresses = changed.addresses;
  machine.instance.notes = changed.notes;
  then_save(cluster, machine, [&] { provider.reconfigure(machine.instance, wanted, task); });
  cluster.renew_hosts_table();
}

void destroy(Cluster& cluster, const std::string& name) {
  auto& machine = cluster.registry().at(name);
  auto task = cluster.task(name);
  const auto held = hold_folders(cluster, name);
  cluster.disconnect(name);
  const SnapshotCatalog catalog(cluster.store());
  for (const auto* snapshot : catalog.of(name)) {
    task.say(fmt::format("its part of the snapshot '{}' goes with it", snapshot->name));
  }
  enter_phase(cluster, machine, MachineState::Phase::destroying);
  cluster.provider_of(name).destroy(machine.instance, task);
  forget_faults(cluster, {name});
  forget(cluster, machine);
}

void update_marks(Cluster& cluster) {
  const auto& store = cluster.store();
  for (const auto& name : cluster.registry().existing()) {
    const auto& spec = cluster.registry().at(name).instance.spec;
    const auto update = [&] {
      if (!store.histories().of(name).provisioned) return store.dotfolder().unmark_provisioned(name);
      store.dotfolder().mark_provisioned(name, spec.provider, spec.standing_in);
    };
    for (const auto& problem : problems_of(update)) cluster.task(name).warn(problem.str());
  }
}

void update_etc_hosts(Cluster& cluster) {
  std::vector<std::string> behind;
  for (const auto* machine : cluster.registry().all()) {
    const bool ready =
        machine->phase == MachineState::Phase::ready && cluster.registry().is_running(machine->name());
    if (ready && machine->hosts != cluster.hosts_table().digest()) behind.push_back(machine->name());
  }
  for_each_machine(behind, [&](const std::string& name) {
    auto& machine = cluster.registry().at(name);
    auto task = cluster.task(name);
    write_etc_hosts(cluster, machine, task);
    cluster.store().save(machine);
  });
}

}  // namespace vprov::machines
