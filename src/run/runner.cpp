#include "run/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "plan/matching.h"

namespace vprov::run {
namespace {

// The attempts that a crash may have left running.
std::vector<std::string> pending_attempts(const History& history) {
  std::vector<std::string> attempts;
  for (const auto& record : history.records) {
    if (record.status == Record::Status::pending) attempts.push_back(record.attempt);
  }
  return attempts;
}

}  // namespace

Runner::Runner(const plan::Request& request, const plan::Graph& graph, Situation& situation, Cluster& cluster)
    : request_(request),
      graph_(graph),
      situation_(situation),
      outline_(situation.outline()),
      cluster_(cluster),
      judge_(request, outline_, graph, situation.ledger(), situation.values(), situation),
      schedule_(graph, outline_, judge_, request.jobs) {}

Summary Runner::run() {
  situation_.save_histories();
  recall_secrets(cluster_.store(), masker_);
  const auto& stop = cluster_.outside().stop;
  do {
    if (stop.stop_requested()) continue;
    start_hooks();
    while (const auto job = schedule_.take()) {
      const auto& node = graph_.nodes[job->node];
      const bool boot = node.kind == plan::Node::Kind::boot;
      timeline_.begin(job->node, schedule_.held_by(job->node),
                      {outline_.name(node.at.machine), node.stage != nullptr ? node.stage->name : "",
                       boot ? "boot" : plan::label_of(*outline_.slot(node.at).step)});
      boot ? start_boot(job->node) : start_step(job->node);
    }
  } while (workers_.conclude_one());

  for (const auto& incident : incidents_) summary_.failures.push_back(incident.failure);
  for (const auto& name : request_.targets) {
    if (request_.mode != plan::Mode::boot && cluster_.is_running(name))
      situation_.ledger()[outline_.names().machine(name)].conclude();
  }
  situation_.save_histories();
  summary_.interrupted = stop.stop_requested();
  summary_.steps_blocked = schedule_.blocked_steps();
  timeline_.sum_up(summary_);
  return std::move(summary_);
}

std::size_t Runner::count_changed() {
  return std::ranges::count_if(graph_.nodes, [&](const plan::Node& node) {
    return node.included && node.kind == plan::Node::Kind::step && judge_.change_of(node.at);
  });
}

void Runner::start_boot(plan::NodeId id) {
  workers_.launch([this, id]() -> Workers::Conclusion {
    const auto machine = graph_.nodes[id].at.machine;
    const auto& spec = outline_.machine(machine).spec;
    const auto start = std::chrono::steady_clock::now();
    auto& listener = cluster_.outside().listener;
    listener.on({Event::Kind::started, spec.name, {}, "boot"});
    Failure failure{spec.name, {}, "boot", spec.where, problems_of([&] { cluster_.boot(spec.name); })};
    const bool succeeded = failure.causes.empty();
    listener.on({succeeded ? Event::Kind::finished : Event::Kind::failed,
                 spec.name,
                 {},
                 "boot",
                 std::chrono::steady_clock::now() - start});

    return [=, this] {
      if (!succeeded && !cluster_.outside().stop.stop_requested()) summary_.failures.push_back(failure);
      schedule_.release(machine);
      finish(id, succeeded);
    };
  });
}

void Runner::start_step(plan::NodeId id) {
  const auto at = graph_.nodes[id].at;
  const auto& slot = outline_.slot(at);
  auto logbook = situation_.ledger()[at.machine];
  const auto survivors = pending_attempts(logbook.history());
  auto assignment = assignment_for(at);
  Action action;
  Fingerprint fingerprint;
  const auto obstacles = problems_of([&] {
    fingerprint = judge_.fingerprint(at);
    action = situation_.action_for(*slot.step);
    assignment.outputs = stored_outputs(logbook.record(at.position));
  });
  if (slot.staged() && !action.step.retries) action.step.retries = slot.stage->retries;
  if (slot.staged() && !action.step.timeout) action.step.timeout = slot.stage->timeout;
  logbook.begin(at.position, fingerprint, assignment.attempt, assignment.log);
  situation_.attach_hooks(at.machine, logbook);

  workers_.launch([=, this, action = std::move(action)]() mutable -> Workers::Conclusion {
    const auto save = [&] { cluster_.store().save(assignment.machine, logbook.history()); };
    Outcome outcome;
    const auto problems = problems_of([&] {
      for (const auto& attempt : survivors) end_script(cluster_.guest(assignment.machine), attempt);
      if (!obstacles.empty()) throw Error(obstacles);
      save();
      outcome = perform(action, assignment, cluster_, masker_);
      if (outcome.succeeded())
        logbook.succeed(at.position, achievement_of(action, fingerprint, outcome.outputs));
      if (outcome.failure) logbook.fail(at.position);
      save();
    });
    if (!problems.empty()) {
      outcome.failure = {assignment.machine, assignment.stage, assignment.label, slot.step->where, problems};
      for (auto& cause : outcome.failure->causes) cause.what = masker_.mask(cause.what);
      cluster_.outside().listener.on(
          {Event::Kind::failed, assignment.machine, assignment.stage, assignment.label});
      logbook.fail(at.position);
      problems_of(save);
    }
    outcome.outputs.clear();
    return [this, id, at, outcome, logbook] {
      situation_.update(at.machine, logbook, graph_.nodes[id].stage);
      end_step(id, outcome);
    };
  });
}

void Runner::end_step(plan::NodeId id, const Outcome& outcome) {
  const auto at = graph_.nodes[id].at;
  schedule_.release(at.machine);
  if (outcome.succeeded()) ++summary_.steps_run;
  if (!outcome.failure) return finish(id, outcome.succeeded());

  Incident incident{id, *outcome.failure, {}, {at.machine}};
  for (const auto& hook : outline_.machine(at.machine).on_error) {
    if (hook.stage != outline_.slot(at).step->stage) continue;
    incident.hooks.push_back(&hook);
    if (!hook.run_on.empty()) incident.machines.insert(outline_.names().machine(hook.run_on));
    incident.recoverable = incident.recoverable || hook.recover;
  }
  if (!incident.recoverable) finish(id, false);
  incident.hooks.empty() ? summary_.failures.push_back(incident.failure)
                         : incidents_.push_back(std::move(incident));
}

void Runner::finish(plan::NodeId id, bool succeeded) {
  timeline_.end(id);
  succeeded ? schedule_.succeeded(id) : schedule_.failed(id);
}

// An incident takes all of its machines at once or none, so that two cannot wait for each other.
void Runner::start_hooks() {
  incidents_.remove_if([&](const Incident& incident) {
    if (std::ranges::any_of(incident.machines, [&](auto machine) { return schedule_.is_busy(machine); }))
      return false;
    for (const auto machine : incident.machines) schedule_.occupy(machine);
    start_hooks_of(incident);
    return true;
  });
}

void Runner::start_hooks_of(const Incident& incident) {
  struct Remedy {
    const Hook* hook;
    std::vector<Action> actions;
    Outcome outcome;
  };
  const auto at = graph_.nodes[incident.node].at;
  auto assignment = assignment_for(at);
  assignment.subject = assignment.machine;
  std::vector<Remedy> remedies;
  for (const auto* hook : incident.hooks) {
    auto& remedy = remedies.emplace_back(Remedy{hook});
    const auto problems = problems_of([&] {
      assignment.outputs = stored_outputs(situation_.ledger()[at.machine].record(at.position));
      for (const auto& step : hook->steps) remedy.actions.push_back(situation_.action_for(step));
    });
    if (!problems.empty())
      remedy.outcome.failure = {assignment.machine, hook->stage, "on_error", hook->where, problems};
  }

  workers_.launch([=, this]() mutable -> Workers::Conclusion {
    for (auto& [hook, actions, outcome] : remedies) {
      assignment.machine = hook->run_on.empty() ? assignment.subject : hook->run_on;
      if (!outcome.failure) outcome = perform_hook(actions, "on_error", assignment, cluster_, masker_);
    }
    return [=, this] {
      const auto cure = std::ranges::find_if(
          remedies, [](const Remedy& r) { return r.hook->recover && r.outcome.succeeded(); });
      if (cure == remedies.end()) {
        summary_.failures.push_back(incident.failure);
      } else {
        record_recovery(at, cure->outcome, std::ranges::any_of(cure->hook->steps, plan::is_sensitive));
      }
      for (const auto& remedy : remedies) {
        const bool made_good = remedy.hook->recover && cure != remedies.end();
        if (remedy.outcome.failure && !made_good) summary_.failures.push_back(*remedy.outcome.failure);
      }
      for (const auto machine : incident.machines) schedule_.release(machine);
      if (incident.recoverable) finish(incident.node, cure != remedies.end());
    };
  });
}

// The rest of the stage counts as done, and what the hook wrote counts as the failed step's outputs.
void Runner::record_recovery(plan::StepId failed, const Outcome& outcome, bool sensitive) {
  auto logbook = situation_.ledger()[failed.machine];
  const auto& slots = outline_.slots(failed.machine);
  const auto* stage = outline_.slot(failed).stage;
  for (auto at = failed; at.position < slots.size() && slots[at.position].stage == stage; ++at.position) {
    if (!slots[at.position].staged() || slots[at.position].step->run == Step::Run::never) continue;
    const auto before = logbook.record(at.position);
    auto achievement =
        achievement_of({}, judge_.fingerprint(at), at == failed ? outcome.outputs : stored_outputs(before));
    achievement.sensitive = sensitive;
    logbook.begin(at.position, achievement.fingerprint, random_hex(8), before.log);
    logbook.succeed(at.position, std::move(achievement));
  }
  cluster_.store().save(outline_.name(failed.machine), logbook.history());
  situation_.update(failed.machine, std::move(logbook), stage);
  judge_.excuse_stage(failed);
  cluster_.outside().listener.on(
      {Event::Kind::info, outline_.name(failed.machine), stage->name, "recovered by on_error"});
}

Assignment Runner::assignment_for(plan::StepId id) const {
  const auto& step = *outline_.slot(id).step;
  const auto& name = outline_.name(id.machine);
  const auto attempt = random_hex(8);
  auto log = situation_.ledger()[id.machine].record(id.position).log;
  if (log.empty()) {
    const auto stem = step.stage.empty() ? "step" : file_name_for(step.stage).substr(0, 100);
    log = Store::log_folder(name) / fmt::format("{}-{}.log", stem, attempt.substr(0, 6));
  }
  return {
      .machine = name, .stage = step.stage, .label = plan::label_of(step), .attempt = attempt, .log = log};
}

Files Runner::stored_outputs(const Record& record) const {
  Files files;
  for (const auto& [name, blob] : record.outputs) files[name] = cluster_.store().blob(blob);
  return files;
}

plan::Achievement Runner::achievement_of(const Action& action, Fingerprint fingerprint,
                                         const Files& outputs) const {
  plan::Achievement achievement{.fingerprint = std::move(fingerprint), .reads = action.reads};
  for (const auto& [name, bytes] : outputs) achievement.outputs[name] = cluster_.store().put_blob(bytes);
  for (const auto& secret : action.secrets) achievement.secrets.push_back(cluster_.store().put_blob(secret));
  return achievement;
}

}  // namespace vprov::run
