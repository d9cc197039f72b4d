#include "ops/up.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "machines/observe.h"
#include "ops/box_images.h"
#include "ops/destroy.h"
#include "ops/session/remote_scripts.h"

namespace vprov::ops {
namespace {

bool has_failed(const RunResult& result) {
  return result.summary && !result.summary->succeeded() && !result.summary->interrupted;
}

// A provider may learn only by starting a machine that its files are gone. If anything else has failed too,
// another pass would repeat that, which is for the user to decide.
bool are_all_losses(Session& session, const plan::Request& request, const std::vector<Failure>& failures) {
  const auto was_started = [&](const Failure& failure) {
    return request.created.contains(failure.machine) && !request.running.contains(failure.machine) &&
           session.registry().exists(failure.machine);
  };
  return std::ranges::all_of(failures, was_started) &&
         problems_of([&] { machines::observe(session.cluster()); }).empty() &&
         std::ranges::all_of(failures, [&](const Failure& failure) {
           return session.registry().observed(failure.machine).power == Power::not_created;
         });
}

}  // namespace

std::vector<std::string> up_targets(Session& session, const Selectors& selectors) {
  auto targets = targets_of(session, selectors);
  std::set<std::string> dormant;
  for (const auto& machine : session.project().machines) {
    if (!machine.autostart && !session.registry().is_running(machine.spec.name))
      dormant.insert(machine.spec.name);
  }
  if (selectors.empty())
    std::erase_if(targets, [&](const std::string& name) { return dormant.contains(name); });
  return targets;
}

plan::Request up_request(Session& session, plan::Mode mode, const RunOptions& options) {
  return request_for(session, mode, up_targets(session, options.machines), options, "up");
}

RunResult up(Session& session, const RunOptions& options) {
  try {
    prepare_run(session);
    const auto request = up_request(session, plan::Mode::up, options);
    auto result = run_plan(session, request, {"up"});
    if (has_failed(result) && are_all_losses(session, request, result.summary->failures)) {
      const auto created = result.created;
      prepare_run(session);
      result = run_plan(session, up_request(session, plan::Mode::up, options),
                        {.action = "up", .fires_before = false});
      result.created.insert(result.created.begin(), created.begin(), created.end());
    }
    if (const auto advice = has_failed(result) ? advise_containers(session) : std::nullopt)
      session.warn(*advice);
    return result;
  } catch (const Error& error) {
    const auto advice = advise_containers(session);
    if (!advice) throw;
    auto problems = error.problems();
    problems.push_back(*advice);
    throw Error(problems);
  }
}

RunResult sync(Session& session, const RunOptions& options, bool asks) {
  prepare_run(session);
  auto request = up_request(session, plan::Mode::sync, options);
  look_at_remote_scripts(session, request, Seconds(30));
  return run_plan(session, request, {.action = "up", .asks = asks});
}

void roll_back(Session& session, const RunResult& result) {
  if (result.created.empty()) return;
  session.cluster().task().say(fmt::format("Rolling back {}.", join(result.created)));
  machines::observe(session.cluster());
  destroy_existing(session, result.created);
}

}  // namespace vprov::ops
