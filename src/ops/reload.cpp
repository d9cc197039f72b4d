#include "ops/reload.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/workers.h"
#include "machines/life_cycle.h"
#include "ops/destroy.h"
#include "ops/preflight.h"
#include "ops/session/triggers.h"
#include "run/unrecorded.h"

namespace vprov::ops {
namespace {

// The machines whose image has changed, and that the user wants to start afresh.
std::vector<std::string> machines_to_rebuild(Session& session, const std::set<std::string>& machines,
                                             bool asks) {
  std::vector<std::string> names;
  for (const auto& machine : session.project().machines) {
    const auto& spec = machine.spec;
    if (!machines.contains(spec.name) || change_for(session.cluster(), spec) != Change::rebuild) continue;
    const auto question =
        fmt::format("The image of '{}' has changed. Start it afresh, losing its files?", spec.name);
    if (!asks || session.frontend().confirm(question, "--yes")) names.push_back(spec.name);
  }
  return names;
}

RunResult restart(Session& session, const std::vector<std::string>& machines, std::vector<std::string> afresh,
                  const ReloadOptions& options) {
  const auto& registry = session.registry();
  fire_triggers(session, "before reload", machines);
  std::erase_if(afresh, [&](const std::string& name) { return std::ranges::count(machines, name) == 0; });
  if (!afresh.empty()) destroy_existing(session, afresh);
  for_each_machine(machines, [&](const std::string& name) {
    if (registry.exists(name) && registry.observed(name).power != Power::stopped) {
      machines::halt(session.cluster(), name, options.halt);
    }
  });

  auto request = request_for(session, plan::Mode::up, machines, options.run, "reload");
  request.boots = plan::Boots::targets;
  return run_plan(session, request, {.action = "reload", .fires_before = false});
}

// Adds a run that has followed those in `whole`.
void extend(Summary& whole, const Summary& next) {
  for (auto link : next.longest_chain) {
    link.start += whole.took;
    link.end += whole.took;
    whole.longest_chain.push_back(std::move(link));
  }
  for (const auto& stage : next.stages) {
    const auto known = std::ranges::find(whole.stages, stage.stage, &Span::stage);
    if (known == whole.stages.end()) {
      whole.stages.push_back(stage);
    } else {
      known->end += stage.end - stage.start;
    }
  }
  whole.failures = next.failures;
  whole.interrupted = next.interrupted;
  whole.steps_run += next.steps_run;
  whole.steps_blocked = next.steps_blocked;
  whole.steps_changed = std::max(whole.steps_changed, next.steps_changed);
  whole.took += next.took;
}

// It is there from a machine's restart in a batch until its waits have passed, which leaves no record.
fs::path recovery_mark(Session& session, const std::string& name) {
  return session.registry().at(name).instance.folder / "recovering";
}

bool may_be_out_of_service(Session& session, const std::string& name) {
  return !session.registry().is_running(name) || fs::exists(recovery_mark(session, name)) ||
         std::ranges::any_of(session.store().histories().of(name).records,
                             [](const StepRecord& record) { return record.cut_short() && !record.orphaned; });
}

ReloadResult restart_in_batches(Session& session, std::vector<std::string> left,
                                const std::vector<std::string>& afresh, const ReloadOptions& options) {
  // Those go first, or more than a batch would be down.
  std::ranges::stable_partition(left, std::bind_front(may_be_out_of_service, std::ref(session)));
  Summary whole;
  while (!left.empty()) {
    const auto end = left.begin() + static_cast<std::ptrdiff_t>(std::min(*options.batch, left.size()));
    const std::vector batch(left.begin(), end);
    std::set<std::string> earlier_runs{""};
    for (const auto& name : batch) {
      write_atomically(recovery_mark(session, name), "");
      for (const auto& record : session.store().histories().of(name).records)
        earlier_runs.insert(record.success);
    }
    extend(whole, restart(session, batch, afresh, options).summary.value());
    if (!whole.succeeded()) break;
    const auto is_untried = [&](const StepRecord& wait) { return earlier_runs.contains(wait.success); };
    extend(whole, run::repeat_waits(session.project(), batch, session.cluster(), is_untried));
    if (!whole.succeeded()) break;
    for (const auto& name : batch) fs::remove(recovery_mark(session, name));
    left.erase(left.begin(), end);
  }
  return {{std::move(whole)}, std::move(left)};
}

}  // namespace

ReloadResult reload(Session& session, const ReloadOptions& options) {
  prepare_run(session);
  auto& registry = session.registry();
  auto targets = targets_of(session, options.run.machines);
  std::erase_if(targets, [&](const std::string& name) {
    if (!registry.exists(name))
      skip_machine(session, options.run.machines, name, "not created, so not reloaded");
    return !registry.exists(name);
  });
  if (targets.empty()) return {};

  // The options are checked before anything stops.
  const auto request = request_for(session, plan::Mode::up, targets, options.run, "reload");
  const auto afresh = machines_to_rebuild(session, request.targets, options.asks);
  session.listen_for_interrupts();
  if (options.batch) return restart_in_batches(session, targets, afresh, options);
  return {restart(session, targets, afresh, options)};
}

}  // namespace vprov::ops
