#include "run/step_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "plan/matching.h"
#include "run/guest_script.h"
#include "run/performance.h"
#include "run/workers.h"

namespace vprov::run {
namespace {

std::string log_for(const Assignment& assignment) {
  const auto stem = assignment.stage.empty() ? "step" : file_name_for(assignment.stage).substr(0, 100);
  return Store::log_folder(assignment.machine) /
         fmt::format("{}-{}.log", stem, assignment.attempt.substr(0, 6));
}

// A step that failed because its guest was out of reach has not been ended either.
bool may_still_run(const Record& record) {
  return !record.attempt.empty() &&
         (record.status == Record::Status::pending || record.status == Record::Status::failed);
}

void end_survivor(const Record& record, const std::string& machine, Cluster& cluster) {
  if (record.type == "host") return end_host_script(record.attempt);
  end_script(cluster.guest(machine), record.attempt,
             record.status == Record::Status::pending ? Latecomer::barred : Latecomer::impossible);
}

}  // namespace

StepJob::StepJob(const std::vector<plan::NodeId>& nodes, const plan::Graph& graph, Situation& situation,
                 plan::Judge& judge)
    : outline_(situation.outline()) {
  for (const auto node : nodes) {
    const auto at = graph.nodes[node].at;
    auto& part = parts_.emplace_back(Part{node, at, situation.ledger()[at.machine]});
    const auto history = part.logbook.history();
    std::ranges::copy_if(history.records, std::back_inserter(part.survivors), may_still_run);
    part.earlier_attempt = part.logbook.record(at.position).attempt;
    assignment_.crew.push_back(outline_.name(at.machine));
  }

  const auto& slot = outline_.slot(parts_.front().at);
  const auto& before = parts_.front().logbook.record(parts_.front().at.position);
  assignment_.machine = assignment_.crew.front();
  assignment_.stage = slot.step->stage;
  assignment_.label = plan::label_of(*slot.step);
  if (parts_.size() > 1) assignment_.label += fmt::format(" (for {})", join(assignment_.crew));
  assignment_.attempt = random_hex(8);
  assignment_.log = before.log.empty() || slot.step->sharing == Step::Sharing::one_run_for_all
                        ? log_for(assignment_)
                        : before.log;
  obstacles_ = problems_of([&] {
    for (auto& part : parts_) part.fingerprint = judge.fingerprint(part.at);
    action_ = situation.action_for(*slot.step);
    // An edit may have replaced a writer with something else altogether.
    const bool replaced = before.key != plan::key_of(*slot.step, outline_.project()) &&
                          slot.step->handle.empty() &&
                          action_.step.options.value("inline", "").find("VPROV_OUT") == std::string::npos;
    if (!replaced) assignment_.outputs = stored_outputs(before, situation.store());
  });
  if (slot.staged() && !action_.step.retries) action_.step.retries = slot.stage->retries;
  if (slot.staged() && !action_.step.timeout) action_.step.timeout = slot.stage->timeout;

  for (auto& part : parts_) {
    part.logbook.begin(part.at.position, part.fingerprint, assignment_.attempt, assignment_.log);
    situation.attach_hooks(part.at.machine, part.logbook);
  }
}

void StepJob::run(Cluster& cluster, Masker& masker) {
  const auto& store = cluster.store();
  const auto save = [&](const Part& part) {
    store.save(outline_.name(part.at.machine), part.logbook.history());
  };
  auto problems = problems_of([&] {
    for (auto& part : parts_) {
      part.logbook.add_secrets(part.at.position, store_achievement(action_, {}, store).secrets);
      for (const auto& record : part.survivors) end_survivor(record, outline_.name(part.at.machine), cluster);
      part.survivors.clear();
      save(part);
    }
    if (!obstacles_.empty()) throw Error(obstacles_);
    perform(action_, assignment_, cluster, masker, [&](const Outcome& outcome) {
      for (auto& part : parts_) {
        record(part, outcome, store);
        save(part);
      }
    });
  });
  if (problems.empty()) return;

  for (auto& problem : problems) problem.what = masker.mask(problem.what);
  cluster.outside().listener.on(
      {Event::Kind::failed, assignment_.machine, assignment_.stage, assignment_.label});
  const Failure failure{
      {}, assignment_.stage, assignment_.label, outline_.slot(parts_.front().at).step->where, problems};
  for (auto& part : parts_) {
    // A survivor that could not be ended stays on record.
    if (!part.survivors.empty()) {
      part.logbook.begin(part.at.position, part.fingerprint, part.earlier_attempt, assignment_.log);
    }
    record(part, {.failure = failure}, store);
    problems_of([&] { save(part); });
  }
}

void StepJob::record(Part& part, const Outcome& outcome, const Store& store) const {
  const auto& name = outline_.name(part.at.machine);
  part.outcome = {.interrupted = outcome.interrupted};
  if (outcome.failure && !outcome.spared.contains(name)) {
    part.outcome.failure = outcome.failure;
    part.outcome.failure->machine = name;
    part.logbook.fail(part.at.position);
  } else if (!outcome.interrupted) {
    auto achievement = store_achievement(action_, outcome.outputs, store);
    achievement.fingerprint = part.fingerprint;
    part.logbook.succeed(part.at.position, std::move(achievement));
  }
}

Files stored_outputs(const Record& record, const Store& store) {
  Files files;
  for (const auto& [name, blob] : record.outputs) files[name] = store.blob(blob);
  return files;
}

plan::Achievement store_achievement(const Action& action, const Files& outputs, const Store& store) {
  plan::Achievement achievement{.reads = action.reads};
  for (const auto& [name, bytes] : outputs) achievement.outputs[name] = store.put_blob(bytes);
  for (const auto& secret : action.secrets) achievement.secrets.push_back(store.put_blob(secret));
  return achievement;
}

}  // namespace vprov::run
