#include "ops/destroy.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "base/workers.h"
#include "cache/upkeep.h"
#include "machines/addresses.h"
#include "machines/faults.h"
#include "machines/last_changes.h"
#include "machines/life_cycle.h"
#include "machines/observe.h"
#include "ops/session/triggers.h"
#include "ops/test/test_record.h"
#include "plan/changes/kept_stages.h"
#include "plan/changes/stage_matching.h"
#include "run/on_destroy.h"

namespace vprov::ops {
namespace {

// Whether or not the file still says `manage_host`.
void remove_host_names(Session& session, const std::vector<std::string>& names) {
  const fs::path file = environment("VPROV_HOSTS_FILE").value_or("/etc/hosts");
  if (!fs::exists(file) || read_file(file).find(session.store().id()) == std::string::npos) return;
  session.ruby().call("Vprov::HostsFile", "remove", Json::array({session.store().id(), names}));
}

void run_hooks(Session& session, const std::vector<std::string>& names) {
  auto summary = run::run_on_destroy(session.cluster(), names);
  if (summary.succeeded()) return;
  throw StepsFailed{
      std::move(summary),
      Problem{"an on_destroy step did not succeed, so nothing has been destroyed",
              {},
              fmt::format("Fix it and try again, or go on without the steps: vprov destroy --no-hooks {}",
                          shell_join(names))}};
}

}  // namespace

DestroyResult destroy(Session& session, const DestroyOptions& options) {
  session.lock_if_created(Session::Unfinished::warns);  // There is always this way out.
  const auto selected = select(session, options.machines);
  session.frontend().machines_chosen(selected);
  cache::discard_leftovers(session.cluster().services());

  std::vector<std::string> doomed;
  std::vector<std::string> absent;
  for (auto name = selected.rbegin(); name != selected.rend(); ++name) {
    if (!session.registry().exists(*name)) {
      session.cluster().task(absent.emplace_back(*name)).say("not created");
    } else if (!options.asks ||
               session.frontend().confirm(fmt::format("Destroy the machine '{}'?", *name), "--force")) {
      doomed.push_back(*name);
    }
  }
  std::ranges::reverse(doomed);

  if (session.store().is_locked()) {
    session.listen_for_interrupts();
    machines::observe(session.cluster());
    destroy_existing(session, doomed, options);
    for (const auto& name : doomed) fs::remove_all(session.store().folder() / Store::log_folder(name));
    if (session.registry().existing().empty() && !session.store().project_lock().is_borrowed()) {
      fs::remove_all(session.store().folder() / Store::test_log_folder());
      fs::remove_all(test_folder(session.store()));
    }
  }
  fire_triggers(session, "after destroy", absent);
  return {doomed.size(), selected.size() - doomed.size() - absent.size()};
}

void destroy_existing(Session& session, const std::vector<std::string>& names,
                      const DestroyOptions& options) {
  auto& cluster = session.cluster();
  // A file with errors is as good as none: the state has all that is needed.
  std::optional<plan::StepOrder> step_order;
  if (const auto* project = session.project_if_readable();
      project != nullptr && project->findings.errors().empty()) {
    problems_of([&] { step_order.emplace(*project, session.registry().existing()); });
  }

  fire_triggers(session, "before destroy", names);
  if (options.hooks) {
    if (step_order) run::ProjectRecords(*step_order, cluster, session.registry().existing()).store_all();
    run_hooks(session, names);
  }
  const auto for_each = [&](const std::function<void(const std::string&)>& work) {
    for_each_machine({names.rbegin(), names.rend()}, work, options.parallel ? most_at_once : 1);
  };
  if (options.halt_first) {
    for_each([&](const std::string& name) {
      if (session.registry().is_running(name)) machines::halt(cluster, name, Halt::graceful);
    });
  }
  if (options.syncs) machines::fetch_last_changes(cluster, names);
  const auto destroy_one = [&](const std::string& name) {
    machines::destroy(cluster, name);
    cluster.task(name).say("destroyed");
  };
  const auto problems = problems_of([&] { for_each(destroy_one); });
  machines::settle_faults(cluster);
  drop_unread_kept_stages(session, step_order ? &*step_order : nullptr);
  machines::collect_garbage(cluster);
  if (!problems.empty()) throw Error(problems);
  remove_host_names(session, names);
  fire_triggers(session, "after destroy", names);
}

void drop_unread_kept_stages(Session& session, const plan::StepOrder* step_order) {
  const auto survivors = session.registry().existing();
  // Without the file, any survivor may be a reader to come.
  if (step_order == nullptr && !survivors.empty()) return;
  auto& files = session.store().histories();
  auto histories = files.all();
  if (!survivors.empty()) {
    plan::follow_renamed_stages(*step_order, histories);
    plan::drop_unread_kept_stages(*step_order, survivors, histories);
  }
  for (auto& [machine, history] : histories)
    files.replace(machine, survivors.empty() ? History{} : std::move(history));
}

}  // namespace vprov::ops
