#include "machines/last_changes.h"

#include <fmt/core.h>

#include "base/paths.h"
#include "base/text.h"
#include "base/workers.h"
#include "machines/life_cycle.h"
#include "sdk/folders/archived_folders.h"
#include "state/global_id.h"

namespace vprov::machines {
namespace {

void fetch_from(Cluster& cluster, const std::string& name) {
  const auto& machine = cluster.registry().at(name);
  const auto& instance = machine.instance;
  if (!copies_may_have_changes(instance)) return;
  auto& provider = cluster.provider_of(name);
  auto task = cluster.task(name);
  const auto ask_guest = [&] { fetch_copied_folders(*provider.connect(instance), instance, task); };
  const auto power = [&] { return provider.observe({&instance}).front().power; };

  const bool runs = cluster.registry().is_running(name);
  const bool is_ready = runs && machine.phase == MachineState::Phase::ready;
  const bool in_use = is_ready || are_copies_in_use(instance);
  std::vector<Problem> problems;
  if (runs && in_use && !has_archived_folders(instance)) {
    problems = problems_of(ask_guest);
    if (problems.empty()) return;
    if (task.stop().stop_requested()) throw Cancelled();
  }
  if (provider.fetch_copies(instance, task) || !in_use) return;
  const auto now = power();  // A hook may have stopped it.
  if (now == Power::not_created) return;
  if (is_ready && now == Power::running) throw Error(problems);

  task.say("starting, to fetch what it has written in its synced folders");
  const bool is_fetched =
      fetches_copies(instance, [&] { problems = problems_of([&] { boot(cluster, name); }); });
  if (task.stop().stop_requested()) throw Cancelled();
  if (is_fetched) return;  // What has stopped it before, such as a command that fails, may do so again.
  if (problems.empty()) return ask_guest();
  // A start may show that its files are gone, or fail in a part that they do not need.
  const auto after = power();
  if (after == Power::not_created || (after == Power::running && problems_of(ask_guest).empty())) return;
  throw Error(problems);
}

// Outside the project, a name would mean another project's machine.
std::string destroy_command_for(const Store& store, std::vector<std::string> names) {
  std::error_code gone;
  if (!lies_in(fs::current_path(gone).native(), store.root().native()) ||
      !fs::exists(store.dotfolder().id_file())) {
    for (auto& name : names) name = global_id(store.id(), name);
  }
  return "vprov destroy --no-sync " + shell_join(names);
}

}  // namespace

void fetch_last_changes(Cluster& cluster, std::vector<std::string> names, std::string way_out) {
  std::erase_if(names, [&](const std::string& name) {
    const auto* machine = cluster.registry().find(name);
    return machine == nullptr || !machine->is_whole() || !holds_copies(machine->instance);
  });
  std::set<std::string> failed(names.begin(), names.end());
  std::mutex mutex;
  auto problems = problems_of([&] {
    for_each_machine(names, [&](const std::string& name) {
      fetch_from(cluster, name);
      const std::scoped_lock lock(mutex);
      failed.erase(name);
    });
  });
  if (problems.empty()) return;
  if (cluster.services().stop.stop_requested()) throw Cancelled();
  names.assign(failed.begin(), failed.end());
  if (way_out.empty()) way_out = destroy_command_for(cluster.store(), names);
  problems.push_back(
      {fmt::format("{} may have files in synced folders that are not on this host, so nothing is discarded",
                   join(names)),
       {},
       fmt::format("Fix the cause and try again; `vprov reload` restarts a guest that does not answer.\n"
                   "  To give up those files, run: {}",
                   way_out)});
  throw Error(problems);
}

}  // namespace vprov::machines
