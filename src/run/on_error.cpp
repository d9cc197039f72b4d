#include "run/on_error.h"

#include <algorithm>

#include "base/formats/digest.h"
#include "base/workers.h"
#include "steps/hooks.h"

namespace vprov::run {

OnErrorRun::OnErrorRun(plan::StepId failed, Failure failure, ProjectRecords& records)
    : failed_(failed), failure_(std::move(failure)), records_(records), machines_{failed.machine} {
  const auto& step_order = records.step_order();
  for (const auto& hook : step_order.machine(failed.machine).on_error) {
    if (hook.stage != step_order.at(failed).step->stage) continue;
    hooks_.push_back({&hook});
    if (!hook.run_on.empty()) machines_.insert(step_order.names().machine(hook.run_on));
  }
}

bool OnErrorRun::may_recover() const {
  return std::ranges::any_of(hooks_, [](const HookRun& run) { return run.hook->recover; });
}

void OnErrorRun::run(Cluster& cluster, plan::DirtyCheck& dirty_check) {
  for (auto& [hook, result] : hooks_) result = run_hook(*hook, cluster);
  const auto recovery = std::ranges::find_if(
      hooks_, [](const HookRun& run) { return run.hook->recover && run.result.succeeded(); });
  if (recovery == hooks_.end()) return;
  auto problems = problems_of([&] {
    record_recovery(*recovery, cluster.store(), dirty_check);
    records_.store(failed_.machine);
  });
  recovered_ = problems.empty();
  if (!recovered_) {
    recovery->result.failure = {failure_.machine, failure_.stage, "on_error", recovery->hook->where,
                                std::move(problems)};
  }
}

StepResult OnErrorRun::run_hook(const Hook& hook, Cluster& cluster) {
  StepContext context{.machine = hook.run_on.empty() ? failure_.machine : hook.run_on,
                      .stage = failure_.stage,
                      .subject = failure_.machine};
  std::vector<ResolvedStep> steps;
  auto problems = problems_of([&] {
    const auto lock = records_.lock();
    context.outputs = load_outputs(records_.record(failed_), cluster.store());
    for (const auto& step : hook.steps) steps.push_back(records_.resolve(step));
  });
  if (problems.empty()) return execute_hook(steps, "on_error", context, cluster);
  return {.failure = Failure{failure_.machine, failure_.stage, "on_error", hook.where, std::move(problems)}};
}

// The rest of the stage counts as done. What the hook wrote counts as the failed step's outputs, and takes
// the place of what the steps behind it wrote in earlier runs.
void OnErrorRun::record_recovery(const HookRun& recovery, const Store& store, plan::DirtyCheck& dirty_check) {
  const auto files = store_outputs(recovery.result.outputs, store);
  const auto& untouched = recovery.result.untouched;
  const auto lock = records_.lock();
  const auto& step_order = records_.step_order();
  for (const auto position : step_order.positions(failed_.machine, *step_order.at(failed_).stage)) {
    const plan::StepId at{failed_.machine, position};
    const auto before = records_.record(at);
    const bool skipped =
        position > failed_.position && !before.closed && step_order.at(at).run() != Step::Run::never;
    if (at != failed_ && !skipped) continue;

    plan::StepOutputs outputs{dirty_check.fingerprint(at), files, untouched, before.reads,
                              std::ranges::any_of(recovery.hook->steps, &Step::sensitive)};
    if (skipped) {
      outputs.files = before.outputs;
      outputs.untouched = before.inherited;
      std::erase_if(outputs.files, [&](const auto& file) {
        return files.contains(file.first) && !untouched.contains(file.first);
      });
    }
    // A wait that has never succeeded is not repeated before the steps behind it.
    records_.begin(at,
                   {outputs.fingerprint, step_order.at(at).step->is_wait() ? "" : random_hex(8), before.log});
    records_.succeed(at, std::move(outputs));
  }
  dirty_check.skip_rest_of_stage(failed_);
}

std::vector<Failure> OnErrorRun::failures() const {
  std::vector<Failure> failures;
  if (!recovered_) failures.push_back(failure_);
  for (const auto& [hook, result] : hooks_) {
    if (result.failure && !(recovered_ && hook->recover)) failures.push_back(*result.failure);
  }
  return failures;
}

}  // namespace vprov::run
