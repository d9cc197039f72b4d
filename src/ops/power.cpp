#include "ops/power.h"

#include "base/workers.h"
#include "machines/life_cycle.h"
#include "machines/observe.h"
#include "ops/session/triggers.h"

namespace vprov::ops {
namespace {

using MachineAction = std::function<void(Cluster&, const std::string&)>;

bool is_awake(Power power) {
  return power == Power::running || power == Power::paused;
}

// Does `act` side by side to the machines that it `applies` to, and says `word` of each.
void change_power(Session& session, const Selectors& selectors, const std::string& action,
                  const std::function<bool(Power)>& applies, const std::string& word,
                  const MachineAction& act, const MachineAction& otherwise = {}) {
  session.lock_if_created();
  const auto names = select(session, selectors);
  auto& cluster = session.cluster();
  machines::observe(cluster);
  session.frontend().machines_chosen(names);
  session.listen_for_interrupts();
  fire_triggers(session, "before " + action, names);
  for_each_machine(names, [&](const std::string& name) {
    const auto observed = cluster.registry().observed(name);
    if (applies(observed.power)) {
      act(cluster, name);
    } else if (otherwise) {
      otherwise(cluster, name);
    }
    cluster.task(name).say(applies(observed.power) ? word : machines::state_in_words(observed.word));
  });
  fire_triggers(session, "after " + action, names);
}

}  // namespace

void halt(Session& session, const Selectors& selectors, Halt how) {
  change_power(
      session, selectors, "halt", is_awake, "halted",
      [&](Cluster& cluster, const std::string& name) { machines::halt(cluster, name, how); },
      machines::finish_halt_if_stopped);
}

void suspend(Session& session, const Selectors& selectors) {
  change_power(
      session, selectors, "suspend", [](Power power) { return power == Power::running; }, "suspended",
      machines::suspend);
}

RunResult resume(Session& session, const RunOptions& options) {
  prepare_run(session);
  auto targets = select(session, options.machines);
  const plan::NameIndex in_file(session.project());
  std::erase_if(targets, [&](const std::string& name) {
    const bool awake = is_awake(session.registry().observed(name).power);
    if (!awake) session.cluster().task(name).say("not suspended");
    return !awake || !in_file.find_machine(name);
  });
  if (targets.empty()) return {};
  auto request = request_for(session, plan::Mode::up, targets, options, "resume");
  request.boots = plan::Boots::targets;
  return run_plan(session, request, {"resume"});
}

}  // namespace vprov::ops
