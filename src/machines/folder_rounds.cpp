#include "machines/folder_rounds.h"

#include <algorithm>
#include <thread>

#include "base/log.h"
#include "base/stop.h"
#include "base/workers.h"
#include "sdk/folders/copied_folders.h"

namespace vprov::machines {
namespace {

fs::path rest_lock_of(const Instance& machine) {
  return machine.folder / "copies-rest.lock";
}

// Copies, since other threads may change the machines meanwhile.
std::vector<Instance> running_with_copies(Cluster& cluster, std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) { return !has_folders_to_sync(cluster, name); });
  if (names.empty()) return {};
  auto machines = cluster.registry().running();
  std::erase_if(machines,
                [&](const Instance& machine) { return std::ranges::count(names, machine.spec.name) == 0; });
  return machines;
}

// Through a connection of its own, since a step may drop the cluster's. False after a warning.
bool sync_one(Cluster& cluster, const Instance& machine, SyncWhen when, OnSyncFailure on_failure) {
  auto task = cluster.task(machine.spec.name);
  try {
    sync_copied_folders(*cluster.provider(machine.spec.provider).connect(machine), machine, when, task);
    return true;
  } catch (const Error& error) {
    if (on_failure == OnSyncFailure::fail) throw;
    task.warn(error.what());
    return false;
  }
}

// A step may have stopped it, and so may another command.
bool still_runs(Cluster& cluster, const Instance& machine) {
  return cluster.provider(machine.spec.provider).observe({&machine}).front().power == Power::running;
}

// It takes a tenth of the time at most. A round that has begun is finished, and the last one reports what
// fails.
void sync_in_passing(const std::stop_token& stop, Cluster& cluster, const std::vector<Instance>& machines) {
  constexpr Seconds least_pause(2);
  for (Seconds took(0); problems_of([&] { pause_for(std::max(least_pause, took * 9), stop); }).empty();) {
    const auto start = std::chrono::steady_clock::now();
    for (const auto& machine : machines) {
      const auto problems = problems_of([&] {
        if (!has_copied_folders(machine)) return;
        const auto awake = FileLock::try_take(rest_lock_of(machine));
        if (awake && still_runs(cluster, machine))
          sync_one(cluster, machine, SyncWhen::always, OnSyncFailure::fail);
      });
      if (!problems.empty()) debug("a sync of the folders of {} has failed", machine.spec.name);
    }
    took = std::chrono::steady_clock::now() - start;
  }
}

}  // namespace

bool has_folders_to_sync(Cluster& cluster, const std::string& name) {
  return cluster.registry().is_running(name) && has_copied_folders(cluster.registry().at(name).instance);
}

void with_folders_in_sync(Cluster& cluster, const std::vector<std::string>& names, OnSyncFailure on_failure,
                          const std::function<void()>& work) {
  const auto machines = running_with_copies(cluster, names);
  if (machines.empty()) return work();
  std::vector<std::string> syncing;
  syncing.reserve(machines.size());
  for (const auto& machine : machines) syncing.push_back(machine.spec.name);
  const auto sync_all = [&](SyncWhen when, OnSyncFailure manner) {
    for_each_machine(syncing, [&](const std::string& name) {
      const auto& machine = machines.at(std::ranges::find(syncing, name) - syncing.begin());
      if (!has_copied_folders(machine)) return;
      const auto awake = FileLock::wait_for(rest_lock_of(machine));  // Another step may be rebooting it.
      if (still_runs(cluster, machine)) sync_one(cluster, machine, when, manner);
    });
  };
  sync_all(SyncWhen::host_has_changed, on_failure);
  try {
    const std::jthread passing(sync_in_passing, std::ref(cluster), std::cref(machines));
    work();
  } catch (const Error&) {
    sync_all(SyncWhen::always, OnSyncFailure::warn);
    throw;
  }
  sync_all(SyncWhen::always, on_failure);
  // Each may lack what a later one has sent.
  if (machines.size() > 1) sync_all(SyncWhen::host_has_changed, on_failure);
}

void sync_folders(Cluster& cluster, const std::string& name) {
  if (!has_folders_to_sync(cluster, name)) return;
  sync_one(cluster, cluster.registry().at(name).instance, SyncWhen::always, OnSyncFailure::fail);
}

std::optional<FileLock> hold_folders(Cluster& cluster, const std::string& name) {
  if (!has_folders_to_sync(cluster, name)) return std::nullopt;
  return FileLock::wait_for(rest_lock_of(cluster.registry().at(name).instance));
}

std::optional<FileLock> rest_folders(Cluster& cluster, const std::string& name) {
  auto lock = hold_folders(cluster, name);
  if (!lock) return lock;
  const auto& machine = cluster.registry().at(name);
  if (sync_one(cluster, machine.instance, SyncWhen::always, OnSyncFailure::warn)) {
    set_copies_in_use(machine.instance, false);
  } else if (machine.phase == MachineState::Phase::ready) {
    set_copies_in_use(machine.instance, true);  // Something other than vprov may have started it.
  }
  return lock;
}

}  // namespace vprov::machines
