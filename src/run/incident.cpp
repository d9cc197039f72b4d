#include "run/incident.h"

#include <algorithm>

#include "base/digest.h"
#include "plan/matching.h"
#include "run/performance.h"
#include "run/step_job.h"
#include "run/workers.h"

namespace vprov::run {

Incident::Incident(plan::StepId failed, Failure failure, const plan::Outline& outline)
    : failed_(failed), failure_(std::move(failure)), machines_{failed.machine} {
  for (const auto& hook : outline.machine(failed.machine).on_error) {
    if (hook.stage != outline.slot(failed).step->stage) continue;
    remedies_.push_back({&hook});
    if (!hook.run_on.empty()) machines_.insert(outline.names().machine(hook.run_on));
  }
}

bool Incident::may_recover() const {
  return std::ranges::any_of(remedies_, [](const Remedy& remedy) { return remedy.hook->recover; });
}

void Incident::prepare(Situation& situation) {
  for (auto& remedy : remedies_) {
    const auto problems = problems_of([&] {
      outputs_ =
          stored_outputs(situation.ledger()[failed_.machine].record(failed_.position), situation.store());
      for (const auto& step : remedy.hook->steps) remedy.actions.push_back(situation.action_for(step));
    });
    if (!problems.empty()) {
      remedy.outcome.failure = {failure_.machine, failure_.stage, "on_error", remedy.hook->where, problems};
    }
  }
}

void Incident::run(Cluster& cluster, Masker& masker) {
  for (auto& [hook, actions, outcome] : remedies_) {
    const Assignment assignment{.machine = hook->run_on.empty() ? failure_.machine : hook->run_on,
                                .stage = failure_.stage,
                                .subject = failure_.machine,
                                .outputs = outputs_};
    if (!outcome.failure) outcome = perform_hook(actions, "on_error", assignment, cluster, masker);
  }
}

// The rest of the stage counts as done, and what the hook wrote counts as the failed step's outputs.
bool Incident::conclude(Situation& situation, plan::Judge& judge) {
  const auto cure = std::ranges::find_if(
      remedies_, [](const Remedy& r) { return r.hook->recover && r.outcome.succeeded(); });
  if (cure == remedies_.end()) return false;

  const auto& store = situation.store();
  const auto& slots = situation.outline().slots(failed_.machine);
  const auto* stage = slots[failed_.position].stage;
  auto logbook = situation.ledger()[failed_.machine];
  for (auto at = failed_; at.position < slots.size() && slots[at.position].stage == stage; ++at.position) {
    if (!slots[at.position].staged() || slots[at.position].run() == Step::Run::never) continue;
    const auto before = logbook.record(at.position);
    auto achievement =
        store_achievement({}, at == failed_ ? cure->outcome.outputs : stored_outputs(before, store), store);
    achievement.fingerprint = judge.fingerprint(at);
    achievement.sensitive = std::ranges::any_of(cure->hook->steps, plan::is_sensitive);
    // A wait that has never succeeded is not repeated before the steps behind it.
    logbook.begin(at.position, achievement.fingerprint, slots[at.position].is_wait() ? "" : random_hex(8),
                  before.log);
    logbook.succeed(at.position, std::move(achievement));
  }
  store.save(failure_.machine, logbook.history());
  situation.update(failed_.machine, std::move(logbook), stage);
  judge.excuse_stage(failed_);
  return recovered_ = true;
}

std::vector<Failure> Incident::failures() const {
  std::vector<Failure> failures;
  if (!recovered_) failures.push_back(failure_);
  for (const auto& remedy : remedies_) {
    if (remedy.outcome.failure && !(recovered_ && remedy.hook->recover)) {
      failures.push_back(*remedy.outcome.failure);
    }
  }
  return failures;
}

}  // namespace vprov::run
