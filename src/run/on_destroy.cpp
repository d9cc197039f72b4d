#include "run/on_destroy.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/workers.h"
#include "machines/life_cycle.h"
#include "steps/hooks.h"
#include "steps/step_type.h"

namespace vprov::run {
namespace {

struct StartedStage {
  std::string machine;
  std::string name;
  StageRecord record;
};

std::vector<StartedStage> stages_to_undo(const Store& store, const std::vector<std::string>& machines) {
  std::vector<StartedStage> stages;
  for (const auto& machine : machines) {
    for (const auto& [name, record] : store.histories().of(machine).stages) {
      if (!record.on_destroy.empty() && !record.undone) stages.push_back({machine, name, record});
    }
  }
  std::ranges::stable_sort(stages, {}, [](const StartedStage& stage) { return stage.record.order; });
  std::ranges::reverse(stages);
  return stages;
}

// Ends what a killed `destroy` may have left running, and puts the next attempt on record.
std::string next_attempt(const StartedStage& stage, const std::string& host, Cluster& cluster) {
  auto history = cluster.store().histories().of(stage.machine);
  auto& attempt = history.stages.at(stage.name).attempt;
  for (const auto kind : {Step::Kind::shell, Step::Kind::host}) {
    if (!attempt.empty()) step_type(kind).end(attempt, Latecomer::barred, host, cluster);
  }
  attempt = random_hex(8);
  cluster.store().histories().replace(stage.machine, history);
  return attempt;
}

StepResult run_stored_hook(const StoredHook& hook, const StartedStage& stage, Cluster& cluster) {
  const auto& host = hook.run_on.empty() ? stage.machine : hook.run_on;
  const bool gone = cluster.registry().observed(host).power == Power::not_created;
  if (gone || !hook.obstacle.empty()) {
    cluster.task(stage.machine)
        .warn(fmt::format("skipping on_destroy at {}: {}", hook.where.str(),
                          gone ? fmt::format("the machine '{}' is gone", host) : hook.obstacle));
    return {};
  }
  if (!cluster.registry().is_running(host)) {
    cluster.task(host).say("starting, to run on_destroy");
    if (auto problems = problems_of([&] { machines::boot(cluster, host); }); !problems.empty()) {
      return {.failure = Failure{host, stage.name, "boot for on_destroy", hook.where, std::move(problems)}};
    }
  }
  StepContext context{.machine = host, .stage = stage.name, .subject = stage.machine};
  if (auto problems = problems_of([&] { context.attempt = next_attempt(stage, host, cluster); });
      !problems.empty()) {
    return {.failure = Failure{host, stage.name, "on_destroy", hook.where, std::move(problems)}};
  }
  return execute_hook(hook.actions, "on_destroy", context, cluster);
}

// Should `destroy` stop later, the hook does not run twice, and `sync` can make the stage again.
void mark_undone(const Store& store, const StartedStage& stage) {
  auto history = store.histories().of(stage.machine);
  history.stages.at(stage.name).undone = true;
  for (auto& record : history.records) record.stale = record.stale || record.stage == stage.name;
  store.histories().replace(stage.machine, std::move(history));
}

}  // namespace

Summary run_on_destroy(Cluster& cluster, const std::vector<std::string>& machines) {
  for (const auto& stage : stages_to_undo(cluster.store(), machines)) {
    for (const auto& hook : decode_hooks(cluster.store().blob(stage.record.on_destroy).str())) {
      const auto result = run_stored_hook(hook, stage, cluster);
      if (result.failure) return {.failures = {*result.failure}};
      if (result.interrupted) return {.interrupted = true};
    }
    mark_undone(cluster.store(), stage);
  }
  return {};
}

}  // namespace vprov::run
