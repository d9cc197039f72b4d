#include "ops/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "base/formats/digest.h"
#include "base/text.h"
#include "machines/addresses.h"
#include "machines/faults.h"
#include "machines/last_changes.h"
#include "machines/life_cycle.h"
#include "machines/observe.h"
#include "machines/snapshot_keeper.h"
#include "ops/session/triggers.h"

namespace vprov::ops {
namespace {

using MachineNames = std::vector<std::string>;
using SnapshotOfEach = std::map<std::string, Snapshot>;  // By machine.

// The latest snapshot that is `wanted` for each of `machines` that has one.
SnapshotOfEach latest_snapshots(Session& session, const MachineNames& machines,
                                const std::function<bool(const Snapshot&)>& wanted) {
  const SnapshotKeeper keeper(session.cluster());
  SnapshotOfEach found;
  for (const auto& machine : machines) {
    if (!keeper.is_whole(machine)) continue;
    keeper.snapshots_of(machine);  // Throws if its provider has no snapshots.
    for (const auto* snapshot : keeper.catalog().of(machine)) {
      if (wanted(*snapshot)) found[machine] = *snapshot;
    }
  }
  return found;
}

SnapshotOfEach snapshots_called(Session& session, const MachineNames& machines, const std::string& name) {
  return latest_snapshots(session, machines, [&](const Snapshot& snapshot) { return snapshot.name == name; });
}

// Throws if none of `machines` has it, or one that `selectors` spell out does not.
SnapshotOfEach require_named_snapshot(Session& session, const Selectors& selectors,
                                      const MachineNames& machines, const std::string& name) {
  auto found = snapshots_called(session, machines, name);
  const auto hint = [&] {
    std::vector<std::string> names;
    for (const auto& snapshot : SnapshotCatalog(session.store()).snapshots) {
      if (snapshot.name != name) names.push_back(snapshot.name);
    }
    return suggest(name, names, "'vprov snapshot list' shows the snapshots.");
  };
  for (const auto& word : selectors) {
    if (std::ranges::count(machines, word) > 0 && !found.contains(word)) {
      throw Error(fmt::format("the machine '{}' has no snapshot '{}'", word, name), hint());
    }
  }
  if (found.empty()) throw Error(fmt::format("there is no snapshot '{}'", name), hint());
  return found;
}

MachineNames those_in(const SnapshotOfEach& snapshots, MachineNames machines) {
  std::erase_if(machines, [&](const std::string& machine) { return !snapshots.contains(machine); });
  return machines;
}

void delete_snapshots(Session& session, const SnapshotOfEach& snapshots) {
  std::map<std::string, MachineNames> by_name;
  for (const auto& [machine, snapshot] : snapshots) by_name[snapshot.name].push_back(machine);
  for (const auto& [name, machines] : by_name) {
    fire_triggers(session, "before snapshot_delete", machines);
    SnapshotKeeper(session.cluster()).remove(name, machines);
    session.cluster().task().say(fmt::format("Deleted the snapshot '{}' of {}.", name, join(machines)));
    fire_triggers(session, "after snapshot_delete", machines);
  }
  machines::collect_garbage(session.cluster());
}

void warn_of_machines_left_out(Session& session, const MachineNames& selected,
                               const SnapshotOfEach& snapshots) {
  auto& cluster = session.cluster();
  std::set<std::string> saved;
  for (const auto& [machine, snapshot] : snapshots) {
    saved.insert(snapshot.machines.begin(), snapshot.machines.end());
  }
  for (const auto& machine : selected) {
    if (snapshots.contains(machine)) continue;
    if (cluster.registry().exists(machine)) {
      cluster.task(machine).warn(saved.contains(machine)
                                     ? "made anew since the snapshot, so it stays as it is"
                                     : "not in the snapshot, so it stays as it is");
    } else if (saved.contains(machine)) {
      cluster.task(machine).warn("destroyed since the snapshot, so not restored; 'vprov up' makes it anew");
    }
  }
}

// Nothing that came after the snapshot runs unasked, not even the rest of a first provisioning.
RunResult start_restored(Session& session, MachineNames machines, const RunOptions& options) {
  auto& cluster = session.cluster();
  const plan::NameIndex in_file(session.project());
  std::erase_if(machines, [&](const std::string& machine) {
    if (in_file.find_machine(machine)) return false;
    cluster.task(machine).warn("no longer in the Vagrantfile, so not started");
    return true;
  });
  if (machines.empty()) return {};
  auto request = request_for(session, plan::Mode::up, machines, options, "snapshot_restore");
  request.boots = plan::Boots::targets;
  const auto is_provisioned = [&](const std::string& name) {
    return session.store().histories().of(name).provisioned;
  };
  if (request.mode == plan::Mode::up && !std::ranges::all_of(machines, is_provisioned)) {
    cluster.task().say("The snapshot is from before provisioning was complete. 'vprov up' goes on with it.");
    request.mode = plan::Mode::boot;
  }
  return run_plan(session, request, {.action = "snapshot_restore", .fires_before = false});
}

RunResult restore_snapshots(Session& session, const MachineNames& selected, const SnapshotOfEach& snapshots,
                            const RestoreOptions& options) {
  auto& cluster = session.cluster();
  const auto machines = those_in(snapshots, selected);
  session.frontend().machines_chosen(selected);
  machines::observe(cluster);

  // The file and the options are checked before anything stops.
  if (options.starts) {
    prepare_run(session);
    request_for(session, plan::Mode::up, {}, options.run, "snapshot_restore");
  }

  warn_of_machines_left_out(session, selected, snapshots);
  session.listen_for_interrupts();
  fire_triggers(session, "before snapshot_restore", machines);
  if (options.syncs) {
    auto words = options.run.machines;
    words.insert(words.begin(), {"vprov", "snapshot", options.name ? "restore" : "pop", "--no-sync"});
    if (options.name) words.push_back(*options.name);
    machines::fetch_last_changes(cluster, machines, shell_join(words));
  }
  std::map<std::string, std::string> sources;
  for (const auto& [machine, snapshot] : snapshots) sources[machine] = snapshot.id;
  SnapshotKeeper(cluster).restore(sources);
  for (const auto& machine : machines) {
    cluster.task(machine).say(fmt::format("restored to '{}'", snapshots.at(machine).name));
  }
  session.follow_file();
  machines::observe(cluster);
  machines::settle_faults(cluster);
  machines::update_marks(cluster);

  if (options.starts) return start_restored(session, machines, options.run);
  fire_triggers(session, "after snapshot_restore", machines);
  return {};
}

}  // namespace

void check_snapshot_name(const std::string& name) {
  const bool is_text = Json::parse(to_text(name)) == name &&
                       std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; });
  if (trim(name).empty() || !is_text) {
    throw Error("a snapshot's name must be one line of text", "For example: vprov snapshot save clean");
  }
}

void save_snapshot(Session& session, const SaveOptions& options) {
  const auto name = options.name.value_or(
      fmt::format("push_{}_{}", std::time(nullptr), std::stoul(random_hex(3), nullptr, 16)));
  check_snapshot_name(name);
  session.lock_if_created();
  auto names = select(session, options.machines);
  auto& cluster = session.cluster();
  machines::observe(cluster);
  session.frontend().machines_chosen(names);
  SnapshotKeeper keeper(cluster);
  std::erase_if(names, [&](const std::string& machine) {
    const bool absent =
        !keeper.is_whole(machine) || cluster.registry().observed(machine).power == Power::not_created;
    if (absent) skip_machine(session, options.machines, machine, "not created, so not saved");
    return absent;
  });
  if (names.empty()) return;
  if (!snapshots_called(session, names, name).empty() && !options.replaces) {
    throw Error(fmt::format("there is already a snapshot '{}'", name), "Replace it with --force.");
  }

  session.listen_for_interrupts();
  fire_triggers(session, "before snapshot_save", names);
  machines::observe(cluster);
  keeper.save(name, names, !options.name,
              options.keeps_memory ? SnapshotKeeper::Memory::kept : SnapshotKeeper::Memory::left_out);
  cluster.store().remove_unused_blobs();
  cluster.task().say(fmt::format("Saved the snapshot '{}' of {}.", name, join(names)));
  fire_triggers(session, "after snapshot_save", names);
}

RunResult restore_snapshot(Session& session, const RestoreOptions& options) {
  session.lock_if_created();
  const auto selected = select(session, options.run.machines);
  const auto snapshots = options.name
                             ? require_named_snapshot(session, options.run.machines, selected, *options.name)
                             : latest_snapshots(session, selected, &Snapshot::pushed);
  if (snapshots.empty()) {
    session.cluster().task().say("There is nothing to pop. 'vprov snapshot push' saves a snapshot for that.");
    return {};
  }
  auto result = restore_snapshots(session, selected, snapshots, options);
  if (options.deletes && (!result.summary || result.summary->succeeded()))
    delete_snapshots(session, snapshots);
  return result;
}

void delete_snapshot(Session& session, const Selectors& selectors, const std::string& name) {
  session.lock_if_created();
  delete_snapshots(session, require_named_snapshot(session, selectors, select(session, selectors), name));
}

std::map<std::string, Snapshot> require_snapshot(Session& session, const std::string& name) {
  return require_named_snapshot(session, {}, select(session, {}), name);
}

std::vector<Snapshot> list_snapshots(Session& session, const Selectors& selectors) {
  const auto selected = select(session, selectors);
  const SnapshotCatalog catalog(session.store());
  std::vector<Snapshot> list;
  for (const auto& snapshot : catalog.snapshots) {
    auto held = selected;
    std::erase_if(held, [&](const std::string& machine) { return !catalog.holds(snapshot, machine); });
    if (!held.empty()) list.emplace_back(snapshot).machines = std::move(held);
  }
  return list;
}

}  // namespace vprov::ops
