#include "ops/run_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cache/sharing.h"
#include "machines/addresses.h"
#include "machines/life_cycle.h"
#include "machines/observe.h"
#include "machines/peer_keys.h"
#include "model/provider_aliases.h"
#include "ops/cache/predict.h"
#include "ops/destroy.h"
#include "ops/inspect/validate.h"
#include "ops/net.h"
#include "ops/preflight.h"
#include "ops/session/triggers.h"
#include "plan/named_steps.h"
#include "run/runner.h"
#include "steps/triggers.h"

namespace vprov::ops {
namespace {

bool is_approved(Session& session, run::Plan& plan, bool asks) {
  const auto predictions = predict(session, plan);
  session.frontend().plan_proposed(plan, predictions);
  const bool idle =
      std::ranges::all_of(predictions, [](const auto& p) { return p.runs == plan::Prediction::Runs::no; });
  return idle || !asks || session.frontend().confirm("Go ahead?", "--yes");
}

void say_post_up_messages(Session& session, const run::Plan& plan) {
  for (const auto& machine : plan.step_order.project().machines) {
    const auto& name = machine.spec.name;
    const bool came_up = session.registry().is_running(name) && !plan.request.running.contains(name);
    if (came_up && !machine.post_up_message.empty())
      session.cluster().task(name).say(machine.post_up_message);
  }
}

// For what the user runs there by hand, with peers that have booted since its last step.
void share_peer_keys_after_run(Session& session) {
  auto& cluster = session.cluster();
  for (const auto& name : session.registry().existing()) {
    const auto share = [&] { machines::share_peer_keys(cluster, name, cluster.services().stop); };
    for (const auto& problem : problems_of(share)) cluster.task(name).warn(problem.str());
  }
}

}  // namespace

void prepare_run(Session& session) {
  session.lock_if_created();
  const auto& project = validate(session);
  const auto known = session.registry().existing();
  machines::observe(session.cluster());
  machines::forget_missing(session.cluster());
  if (session.registry().existing() == known) return;
  const plan::StepOrder step_order(project, known);
  drop_unread_kept_stages(session, &step_order);
}

std::vector<std::string> targets_of(Session& session, const Selectors& selectors) {
  auto names = select_in_file(session, selectors);
  const auto wanted = provider_called(session.options().provider);
  for (const auto& name : names) {
    if (wanted.empty() || !session.registry().exists(name)) continue;
    if (const auto& provider = session.registry().at(name).instance.spec.provider; provider != wanted) {
      throw Error(fmt::format("the machine '{}' already exists on {}", name, provider),
                  fmt::format("Leave out --provider, or first run: vprov destroy {}", shell_quote(name)));
    }
  }
  return names;
}

plan::Request request_for(Session& session, plan::Mode mode, const std::vector<std::string>& targets,
                          const RunOptions& options, const std::string& action) {
  const auto& project = session.project();
  const auto& registry = session.registry();
  plan::Request request{.mode = mode,
                        .targets = {targets.begin(), targets.end()},
                        .created = registry.existing(),
                        .until = options.until,
                        .provisioners = options.provisioners,
                        .stage = options.stage,
                        .force = options.force,
                        .parallel = options.parallel.value_or(project.parallel),
                        .jobs = options.jobs,
                        .caching = options.caching,
                        .cache_from = options.cache_from};
  for (const auto& repository : request.cache_from) cache::check_repository(repository);
  if (!request.cache_from.empty() && request.caching != plan::Caching::use) {
    session.warn({"--cache-from has no effect with --refresh-cache or --no-cache"});
  }
  for (const auto& name : request.created) {
    const bool needs_set_up = registry.find(name)->phase != MachineState::Phase::ready ||
                              (registry.observed(name).restarted && mode != plan::Mode::provision);
    if (registry.is_running(name) && !needs_set_up) request.running.insert(name);
  }
  for (const auto& machine : project.machines) {
    if (has_triggers(machine.triggers, "after " + action) && request.targets.contains(machine.spec.name)) {
      request.with_after_triggers.insert(machine.spec.name);
    }
  }
  if (options.provision == true || !request.provisioners.empty()) request.mode = plan::Mode::provision;
  if (options.provision == false) request.mode = plan::Mode::boot;
  if (request.is_narrowed()) {
    const run::Plan plan(project, request, session.cluster());
    plan::check_named_steps(request, plan.step_order, plan.records.all());
  }
  return request;
}

RunResult run_plan(Session& session, const plan::Request& request, const RunManner& manner) {
  auto& cluster = session.cluster();
  auto plan = std::make_unique<run::Plan>(session.project(), request, cluster);
  check_plan(session, *plan);
  report_drift(session, *plan);
  mention_network_faults(session);
  if (request.mode == plan::Mode::sync && !is_approved(session, *plan, manner.asks))
    return {.declined = true};
  session.frontend().plan_accepted(*plan);
  session.listen_for_interrupts();
  if (manner.fires_before)
    fire_triggers(session, "before " + manner.action, {request.targets.begin(), request.targets.end()});
  prepare_machines(session, plan);

  run::Runner runner(*plan, cluster, "after " + manner.action);
  RunResult result{session.frontend().watch(*plan, [&] { return runner.run(); })};
  auto& summary = *result.summary;
  if (request.mode == plan::Mode::up && !summary.interrupted) summary.steps_changed = runner.count_changed();
  for (const auto* spec : plan->machines()) {
    if (session.registry().exists(spec->name) && !request.created.contains(spec->name))
      result.created.push_back(spec->name);
  }
  machines::update_marks(cluster);
  if (!summary.interrupted) share_peer_keys_after_run(session);
  if (summary.succeeded()) {
    say_post_up_messages(session, *plan);
    cluster.store().remove_unused_blobs();
  } else if (session.registry().existing().empty()) {
    // The failure of the run is what the user needs to see.
    for (const auto& problem : problems_of([&] { machines::collect_garbage(cluster); }))
      session.warn(problem);
  }
  return result;
}

}  // namespace vprov::ops
