#include "machines/observe.h"

#include <fmt/core.h>

#include "base/text.h"
#include "machines/last_changes.h"
#include "machines/life_cycle.h"
#include "state/snapshot_catalog.h"

namespace vprov::machines {
namespace {

// One request for each provider, about the machines that exist or about the others.
void ask_engines(Cluster& cluster, bool existing,
                 const std::function<void(MachineState&, const Observed&)>& take) {
  for (auto& [provider, machines] : cluster.registry().by_provider()) {
    std::erase_if(machines, [&](const MachineState* machine) { return machine->exists() != existing; });
    if (machines.empty()) continue;
    std::vector<const Instance*> instances;
    for (const auto* machine : machines) instances.push_back(&machine->instance);
    const auto states = cluster.provider(provider).observe(instances);
    for (std::size_t i = 0; i < machines.size(); ++i) take(*machines[i], states.at(i));
  }
}

}  // namespace

void observe(Cluster& cluster) {
  ask_engines(cluster, true, [&](MachineState& machine, const Observed& observed) {
    if (observed.restarted) machine.hosts.clear();
    cluster.registry().set_observed(machine.name(), observed);
  });
}

void forget_missing(Cluster& cluster) {
  const SnapshotCatalog catalog(cluster.store());
  const auto& registry = cluster.registry();
  for (const auto& name : registry.existing()) {
    const bool whole = registry.find(name)->is_whole();
    if (whole && (registry.observed(name).power != Power::not_created || !catalog.of(name).empty())) continue;
    fetch_last_changes(cluster, {name});
    if (whole) cluster.task(name).warn("it has been removed outside vprov, so its records are dropped");
    destroy(cluster, name);
  }
}

void check_not_missing(const Cluster& cluster, const std::string& name) {
  if (!cluster.registry().exists(name) || cluster.registry().observed(name).power != Power::not_created)
    return;
  const SnapshotCatalog catalog(cluster.store());
  const auto snapshots = catalog.of(name);
  if (snapshots.empty()) return;
  throw Error(
      fmt::format("the machine '{}' has been removed outside vprov or not yet restored from an import; "
                  "making it anew would drop its snapshots",
                  name),
      fmt::format(
          "Bring it back with: vprov snapshot restore {0} {1}\n  Or give them up with: vprov destroy {0}",
          shell_quote(name), shell_quote(snapshots.back()->name)));
}

void check_unrecorded(Cluster& cluster) {
  ask_engines(cluster, false, [&](const MachineState& machine, const Observed& observed) {
    if (observed.power == Power::not_created) return;
    throw Error(
        fmt::format("{} already has this project's machine '{}', but {} holds no record of it",
                    machine.instance.spec.provider, machine.name(), cluster.store().folder().string()),
        fmt::format("Run vprov as the user and with the XDG_STATE_HOME that created it, or remove "
                    "{} to start afresh.",
                    cluster.store().dotfolder().id_file().string()));
  });
}

const Instance& require_running(const Cluster& cluster, const std::string& name) {
  const auto observed = cluster.registry().observed(name);
  if (observed.power == Power::running) return cluster.registry().find(name)->instance;
  throw Error(fmt::format("the machine '{}' is {}", name, state_in_words(observed.word)),
              fmt::format("Run: vprov up {}", shell_quote(name)));
}

std::string state_in_words(std::string_view state) {
  return replace_all(state, "_", " ");
}

}  // namespace vprov::machines
