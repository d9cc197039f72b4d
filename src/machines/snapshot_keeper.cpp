#include "machines/snapshot_keeper.h"

#include <fmt/core.h>

#include <ctime>

#include "base/formats/digest.h"
#include "base/text.h"
#include "base/workers.h"
#include "machines/faults.h"
#include "machines/folder_rounds.h"
#include "sdk/folders/copied_folders.h"

namespace vprov {
namespace {

constexpr std::size_t copy_id_bytes = 6;
constexpr std::size_t copies_at_once = 8;

std::vector<std::string> machines_in(const std::map<std::string, std::string>& sources) {
  std::vector<std::string> machines;
  machines.reserve(sources.size());
  for (const auto& [machine, id] : sources) machines.push_back(machine);
  return machines;
}

}  // namespace

bool SnapshotKeeper::is_whole(const std::string& machine) const {
  const auto* state = cluster_.registry().find(machine);
  return state != nullptr && state->is_whole();
}

Snapshots& SnapshotKeeper::snapshots_of(const std::string& machine) const {
  const auto& provider = instance(machine).spec.provider;
  if (auto* snapshots = cluster_.provider(provider).snapshots()) return *snapshots;
  throw Error(
      fmt::format("the machine '{}' is on the provider '{}', which has no snapshots", machine, provider),
      "Name only machines that are on other providers.");
}

Exports& SnapshotKeeper::exports_of(const std::string& machine) const {
  const auto& provider = instance(machine).spec.provider;
  auto* snapshots = cluster_.provider(provider).snapshots();
  if (auto* exports = snapshots != nullptr ? snapshots->exports() : nullptr) return *exports;
  throw Error(fmt::format("the machine '{}' is on the provider '{}', which cannot export, import or package",
                          machine, provider),
              "Name only machines that are on other providers.");
}

SavedDisks SnapshotKeeper::saved_disks(const std::string& machine, const std::string& id) const {
  return {id, catalog_.part(machine, id).disks};
}

void SnapshotKeeper::save(const std::string& name, const std::vector<std::string>& machines, bool pushed,
                          Memory memory) {
  std::vector<std::string> awake;
  std::vector<std::string> running;
  for (const auto& machine : machines) {
    snapshots_of(machine);
    if (cluster_.registry().observed(machine).power != Power::stopped) awake.push_back(machine);
    if (cluster_.registry().is_running(machine)) running.push_back(machine);
  }
  for_each_machine(awake, [&](const std::string& machine) {
    auto task = cluster_.task(machine);
    machines::sync_folders(cluster_, machine);
    snapshots_of(machine).flush(instance(machine), task);
  });

  const Snapshot snapshot{random_hex(copy_id_bytes), name, std::time(nullptr), pushed, machines};
  std::map<std::string, Memory> memories;
  for (const auto& machine : machines) memories[machine] = Memory::left_out;
  const auto prepare_memory = [&](const std::string& machine) {
    if (cluster_.registry().find(machine)->phase != MachineState::Phase::ready) return;
    auto task = cluster_.task(machine);
    if (snapshots_of(machine).prepare_memory(instance(machine), task)) memories.at(machine) = Memory::kept;
  };
  const auto copy = [&](const std::string& machine) {
    catalog_.save_part(machine, snapshot.id, save_part(machine, snapshot.id, memories.at(machine)));
  };
  catalog_.work.frozen.insert(running.begin(), running.end());
  begin(machines, [&](SnapshotCatalog& next) {
    if (memory == Memory::kept) for_each_machine(running, prepare_memory);
    for_each_machine(running,
                     [&](const std::string& machine) { snapshots_of(machine).freeze(instance(machine)); });
    for_each_machine(machines, copy, copies_at_once);
    thaw();
    next.work.frozen.clear();
    next.withdraw(name, machines);
    next.snapshots.push_back(snapshot);
  });
  clean_up();
}

SnapshotPart SnapshotKeeper::save_part(const std::string& machine, const std::string& id, Memory memory) {
  auto task = cluster_.task(machine);
  SnapshotPart part{cluster_.store().histories().of(machine),
                    snapshots_of(machine).save(instance(machine), id, task)};
  if (memory == Memory::left_out) return part;
  part.memory = snapshots_of(machine).save_memory(instance(machine), id, task);
  part.spec = instance(machine).spec;
  const auto faults = FaultList::read(cluster_.store());
  part.had_faults = faults.involved().contains(machine) || faults.pending.contains(machine);
  return part;
}

void SnapshotKeeper::add(
    Snapshot snapshot, const std::function<SnapshotPart(const std::string&, const std::string&)>& make_part) {
  snapshot.id = random_hex(copy_id_bytes);
  const auto copy = [&](const std::string& machine) {
    catalog_.save_part(machine, snapshot.id, make_part(machine, snapshot.id));
  };
  begin(snapshot.machines, [&](SnapshotCatalog& next) {
    for_each_machine(snapshot.machines, copy, copies_at_once);
    next.withdraw(snapshot.name, snapshot.machines);
    next.snapshots.push_back(snapshot);
  });
  clean_up();
}

void SnapshotKeeper::with_spare_copies(const std::vector<std::string>& machines,
                                       const std::function<void()>& work) {
  begin(machines, [&](SnapshotCatalog& /*next*/) { work(); });
  clean_up();
}

void SnapshotKeeper::restore(const std::map<std::string, std::string>& sources) {
  const auto machines = machines_in(sources);
  const auto staged = random_hex(copy_id_bytes);
  const auto stage = [&](const std::string& machine) {
    // Records that are damaged, or from a newer vprov, are not replaced.
    cluster_.store().histories().of(machine);
    auto task = cluster_.task(machine);
    snapshots_of(machine).prepare_restore(instance(machine), saved_disks(machine, sources.at(machine)),
                                          staged, task);
  };
  begin(machines, [&](SnapshotCatalog& next) {
    for_each_machine(machines, stage, copies_at_once);
    next.work.restoring = sources;
    next.work.staged = staged;
  });
  switch_disks(OnFailure::try_later);
  clean_up();
}

void SnapshotKeeper::remove(const std::string& name, const std::vector<std::string>& machines) {
  catalog_.withdraw(name, machines);
  catalog_.work.untidy.insert(machines.begin(), machines.end());
  catalog_.save();
  clean_up();
}

void SnapshotKeeper::recover() {
  fs::remove_all(transfer_folder());
  auto& work = catalog_.work;
  if (work.empty()) return;
  const auto is_gone = [&](const std::string& machine) { return !is_whole(machine); };
  std::erase_if(work.frozen, is_gone);
  std::erase_if(work.untidy, is_gone);
  std::erase_if(work.restoring, [&](const auto& source) { return is_gone(source.first); });
  if (!work.restoring.empty()) {
    cluster_.task().say(fmt::format("Finishing the restore of {}.", join(machines_in(work.restoring))));
    switch_disks(OnFailure::give_up);
  }
  clean_up();
}

// `prepare` makes copies for `machines`, and edits the catalog that takes effect if it succeeds.
void SnapshotKeeper::begin(const std::vector<std::string>& machines,
                           const std::function<void(SnapshotCatalog&)>& prepare) {
  catalog_.work.untidy.insert(machines.begin(), machines.end());
  catalog_.save();
  auto next = catalog_;
  try {
    prepare(next);
    if (cluster_.services().stop.stop_requested()) throw Cancelled();
    next.save();
  } catch (...) {
    clean_up();
    if (cluster_.services().stop.stop_requested()) throw Cancelled();
    throw;
  }
  catalog_ = std::move(next);
}

void SnapshotKeeper::thaw() {
  auto& frozen = catalog_.work.frozen;
  for_each_machine({frozen.begin(), frozen.end()}, [&](const std::string& machine) {
    auto task = cluster_.steady_task(machine);
    snapshots_of(machine).thaw(instance(machine));
    snapshots_of(machine).carry_on(instance(machine), task);
  });
  frozen.clear();
}

// All stop before any changes, since machines can share a disk. Ctrl-C does not cut this short.
void SnapshotKeeper::switch_disks(OnFailure on_failure) {
  auto& work = catalog_.work;
  const auto machines = machines_in(work.restoring);
  auto problems = problems_of([&] {
    for_each_machine(machines, [&](const std::string& machine) {
      auto task = cluster_.steady_task(machine);
      cluster_.provider_of(machine).halt(instance(machine), Halt::forced, task);
    });
    vprov::machines::forget_faults(cluster_, machines);
    for_each_machine(machines, [&](const std::string& machine) { adopt(machine); });
  });
  cluster_.reload();
  if (problems.empty()) {
    work.restoring.clear();
    catalog_.save();
    return;
  }
  if (on_failure == OnFailure::try_later) {
    problems.push_back(
        {"the restore is not complete", {}, "Fix the cause and run 'vprov up', which finishes it."});
    throw Error(problems);
  }
  // Otherwise settings that no longer work would bar the very command that changes them.
  for (const auto& machine : machines) {
    if (snapshots_of(machine).has_adopted(instance(machine), work.staged)) continue;
    work.restoring.erase(machine);
    problems.push_back({fmt::format("'{}' has not been restored, and keeps its disks and records", machine),
                        {},
                        "The snapshot is whole. Restore it again once this machine can start."});
  }
  catalog_.save();
  throw Error(problems);
}

void SnapshotKeeper::adopt(const std::string& machine) {
  const auto& id = catalog_.work.restoring.at(machine);
  auto part = catalog_.part(machine, id);
  auto state = *cluster_.registry().find(machine);
  auto task = cluster_.steady_task(machine);
  if (!part.memory.is_null() &&
      cluster_.provider_of(machine).compare(part.spec, state.instance.spec) != Change::none) {
    task.say("its settings have changed since the snapshot, so it will boot afresh");
    part.memory = nullptr;
  }
  if (!part.memory.is_null() && part.had_faults) machines::expect_stale_faults(state.instance);
  prepare_copies_for_restore(state.instance);
  snapshots_of(machine).adopt(state.instance, {id, part.disks, part.memory}, catalog_.work.staged, task);
  set_copies_in_use(state.instance, false);
  state.hosts.clear();
  cluster_.store().save(state);
  cluster_.store().histories().replace(machine, part.history);
}

// What fails here stays written down for the next command, and does not fail this one.
void SnapshotKeeper::clean_up() {
  const auto prune = [&](const std::string& machine) {
    std::set<std::string> kept;
    for (const auto* snapshot : catalog_.of(machine)) kept.insert(snapshot->id);
    auto task = cluster_.steady_task(machine);
    snapshots_of(machine).prune(instance(machine), kept, task);
    catalog_.prune_parts(machine, kept);
  };
  const auto problems = problems_of([&] {
    thaw();
    auto& untidy = catalog_.work.untidy;
    for_each_machine({untidy.begin(), untidy.end()}, prune);
    untidy.clear();
    catalog_.save();
  });
  for (const auto& problem : problems) cluster_.task().warn(problem.what + "; the next command tries again");
}

}  // namespace vprov
