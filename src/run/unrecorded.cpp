#include "run/unrecorded.h"

#include "base/formats/digest.h"
#include "base/workers.h"
#include "machines/observe.h"
#include "run/timeline.h"
#include "steps/execute.h"

namespace vprov::run {

StepResult run_unrecorded(const plan::OrderedStep& step, const StepContext& context, ProjectRecords& records,
                          Cluster& cluster) {
  ResolvedStep resolved;
  auto problems = problems_of([&] {
    if (step.step->kind != Step::Kind::host) machines::require_running(cluster, context.machine);
    const auto lock = records.lock();
    resolved = records.resolve(step);
  });
  if (problems.empty()) return execute(resolved, context, cluster);
  cluster.services().listener.on({Event::Kind::failed, context.machine, context.stage, context.label});
  return {.failure =
              Failure{context.machine, context.stage, context.label, step.step->where, std::move(problems)}};
}

Summary repeat_waits(const Project& project, const std::vector<std::string>& machines, Cluster& cluster,
                     const std::function<bool(const StepRecord&)>& wanted) {
  CurrentValues values(project, cluster);
  auto& records = values.records;
  Summary summary;
  Timeline timeline;
  plan::NodeId next_id = 0;
  const auto repeat_on = [&](const std::string& name) {
    const auto machine = values.step_order.names().machine(name);
    std::optional<plan::NodeId> previous;
    for (std::size_t position = 0; const auto& ordered : values.step_order.steps(machine)) {
      const auto& record = records.record({machine, position++});
      if (!ordered.step->is_wait() || ordered.run() == Step::Run::never || record.closed) continue;
      if (wanted && !wanted(record)) continue;
      const StepContext context{.machine = name,
                                .stage = ordered.step->stage,
                                .label = plan::label_of(*ordered.step),
                                .attempt = random_hex(8)};
      auto lock = records.lock();
      timeline.begin(next_id, previous, {name, context.stage, context.label});
      previous = next_id++;
      lock.unlock();
      const auto result = run_unrecorded(ordered, context, records, cluster);
      lock.lock();
      timeline.end(*previous);
      if (result.failure) summary.failures.push_back(*result.failure);
      if (!result.succeeded()) return;
      ++summary.steps_run;
    }
  };
  for_each_machine(machines, repeat_on);
  summary.interrupted = cluster.services().stop.stop_requested();
  timeline.sum_up(summary);
  return summary;
}

}  // namespace vprov::run
