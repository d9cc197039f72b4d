#include "steps/execute.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/deadline.h"
#include "base/workers.h"
#include "machines/folder_rounds.h"
#include "machines/peer_keys.h"
#include "steps/secrets.h"
#include "steps/step_type.h"

namespace vprov {
namespace {

constexpr Seconds pause_before_retry(1);

std::stop_token stop_for(const StepContext& context, const Cluster& cluster) {
  return context.shared_timeout != nullptr ? context.shared_timeout->deadline.token()
                                           : cluster.services().stop;
}

Problem timed_out(double seconds, const std::optional<std::string>& when_stopped) {
  return {fmt::format("timed out after {} s{}", seconds, when_stopped ? "; " + *when_stopped : ""),
          {},
          "If it only needs longer, raise timeout:."};
}

// A plugin, such as Ansible, can reach any machine.
std::vector<std::string> machines_in_reach(const Step& step, const StepContext& context, Cluster& cluster) {
  const auto servers = step.servers();
  const bool reaches_all =
      step.kind == Step::Kind::ruby && machines::has_folders_to_sync(cluster, context.machine);
  if (!reaches_all && servers.empty()) return {context.machine};
  std::vector<std::string> names;
  for (const auto& machine : cluster.registry().running()) {
    if (reaches_all || std::ranges::count(servers, machine.spec.name) > 0) names.push_back(machine.spec.name);
  }
  return names;
}

AttemptResult attempt_once(const ResolvedStep& resolved, const StepContext& context, Cluster& cluster,
                           StepLog& log) {
  const auto& step = resolved.step;
  const auto& type = step_type(step.kind);
  const auto limit = type.timeout(step);
  const Deadline deadline(limit ? std::optional(Seconds(*limit)) : std::nullopt, stop_for(context, cluster));
  // What a sensitive step prints may hold the secrets that it is about to write, so it is shown afterwards.
  const bool withheld = step.sensitive && !step.is_wait();
  if (withheld) log.hold();

  AttemptResult attempted;
  auto problems = problems_of([&] {
    auto result = type.attempt({step, context, cluster, log, deadline.token()});
    if (step.sensitive) limit_secrets(result.outputs);
    attempted = std::move(result);
  });
  if (!problems.empty() || attempted.when_stopped) {
    if (const auto* shared = context.shared_timeout; shared != nullptr && shared->deadline.has_passed()) {
      problems = {timed_out(shared->seconds, attempted.when_stopped)};
    } else if (deadline.has_passed()) {
      problems = {timed_out(*limit, attempted.when_stopped)};
    }
  }
  if (!problems.empty() && withheld) {
    log.discard();
    log.note("its output is withheld: a sensitive step that is cut short may have printed secrets");
  }
  if (step.sensitive) keep_outputs_secret(resolved, context.machine, attempted.outputs, cluster);
  log.flush();
  for (const auto& line : attempted.diagnosis) log.note(line);
  if (problems.empty()) return attempted;
  return {.problems = std::move(problems), .diagnosis = std::move(attempted.diagnosis)};
}

AttemptResult attempt_with_retries(const ResolvedStep& resolved, const StepContext& context, Cluster& cluster,
                                   StepLog& log) {
  const auto stop = stop_for(context, cluster);
  for (int retries = resolved.step.retries.value_or(0);; --retries) {
    auto attempted = attempt_once(resolved, context, cluster, log);
    if (attempted.problems.empty() || retries == 0 || stop.stop_requested()) return attempted;
    log.note(fmt::format("{}; trying again ({} left)", attempted.problems.front().what, retries));
    pause_for(pause_before_retry, cluster.services().stop);
  }
}

}  // namespace

StepResult execute(const ResolvedStep& resolved, const StepContext& context, Cluster& cluster,
                   const std::function<void(const StepResult&)>& store) {
  auto& listener = cluster.services().listener;
  Event event{Event::Kind::started, context.machine, context.stage, context.label};
  const auto start = std::chrono::steady_clock::now();
  listener.on(event);

  StepResult result;
  Failure failure{context.machine, context.stage, context.label, resolved.step.where};
  failure.causes = problems_of([&] {
    keep_inputs_secret(resolved, cluster.store());
    if (!context.log.empty()) failure.log_file = cluster.store().folder() / context.log;
    StepLog log(listener, event, failure.log_file);
    const bool in_guest = !resolved.step.runs_on_workstation();
    if (in_guest) machines::share_peer_keys(cluster, context.machine, cluster.services().stop);
    AttemptResult attempted;
    machines::with_folders_in_sync(
        cluster, machines_in_reach(resolved.step, context, cluster), machines::OnSyncFailure::fail,
        [&] { attempted = attempt_with_retries(resolved, context, cluster, log); });
    result = {.outputs = std::move(attempted.outputs),
              .untouched = std::move(attempted.untouched),
              .spared = std::move(attempted.spared)};
    failure.last_lines = log.last_lines();
    std::ranges::move(attempted.diagnosis, std::back_inserter(failure.last_lines));
    failure.exit_status = attempted.exit_status;
    if (attempted.problems.empty()) return;
    if (in_guest) machines::explain_key_path(cluster, context.machine, failure.log_file, attempted.problems);
    throw Error(attempted.problems);
  });

  result.interrupted = !failure.causes.empty() && cluster.services().stop.stop_requested();
  if (!failure.causes.empty() && !result.interrupted) result.failure = std::move(failure);
  if (store) store(result);
  event.kind = result.succeeded() ? Event::Kind::finished : Event::Kind::failed;
  event.interrupted = result.interrupted;
  event.took = std::chrono::steady_clock::now() - start;
  listener.on(event);
  return result;
}

}  // namespace vprov
