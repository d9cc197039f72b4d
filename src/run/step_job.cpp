#include "run/step_job.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/text.h"
#include "base/workers.h"
#include "machines/rsync_parts.h"
#include "plan/changes/fingerprint.h"
#include "run/survivors.h"
#include "steps/execute.h"

namespace vprov::run {

std::string log_for(const StepContext& context) {
  const auto stem = context.stage.empty() ? "step" : file_name_for(context.stage).substr(0, 100);
  return Store::log_folder(context.machine) / fmt::format("{}-{}.log", stem, context.attempt.substr(0, 6));
}

StepJob::StepJob(const plan::Job& job, const plan::Graph& graph, ProjectRecords& records,
                 plan::DirtyCheck& dirty_check)
    : records_(records),
      step_order_(records.step_order()),
      rest_runs_too_(dirty_check.request().mode == plan::Mode::provision &&
                     dirty_check.request().provisioners.empty()) {
  for (const auto node : job) {
    const auto at = graph.nodes[node].at;
    parts_.push_back({node, at, survivors_on(at.machine, records)});
    context_.machines.push_back(step_order_.name(at.machine));
  }

  const auto& ordered = step_order_.at(parts_.front().at);
  const auto& before = records.record(parts_.front().at);
  context_.machine = context_.machines.front();
  context_.stage = ordered.step->stage;
  context_.label = plan::label_of(*ordered.step);
  if (parts_.size() > 1) context_.label += fmt::format(" (for {})", join(context_.machines));
  context_.attempt = random_hex(8);
  const bool new_log = before.log.empty() || ordered.step->sharing == Step::Sharing::one_run_for_all;
  context_.log = new_log ? log_for(context_) : before.log;
  if (!plan::download_key(*ordered.step).empty()) {
    context_.on_download = [this](const std::string& script) {
      for (auto& part : parts_) part.fingerprint[plan::download_part] = hex_digest(script);
    };
  }
  obstacles_ = problems_of([&] {
    for (auto& part : parts_) {
      part.fingerprint = dirty_check.fingerprint(part.at);
      part.changed_globs = plan::changed_globs(records.record(part.at).fingerprint, part.fingerprint);
    }
    resolved_ = records.resolve(ordered, &context_.large_inputs);
    for (const auto& [name, blob] : before.outputs) context_.outputs[name] = records.inputs().blob(blob, {});
  });
}

void StepJob::run(Cluster& cluster) {
  const auto problems = problems_of([&] {
    // First, since a record forgets its old attempt when the new one begins.
    for (const auto& part : parts_) end_survivors(part.survivors, step_order_.name(part.at.machine), cluster);
    begin();
    if (!obstacles_.empty()) throw Error(obstacles_);
    for (const auto& part : parts_) {
      machines::rsync_watched_files(cluster, step_order_.name(part.at.machine), part.changed_globs);
      for (const auto& server : step_order_.at(part.at).step->servers()) {
        machines::rsync_watched_files(cluster, server, part.changed_globs);
      }
    }
    execute(resolved_, context_, cluster, [&](const StepResult& result) { finish(result, cluster.store()); });
  });
  if (problems.empty()) return;

  cluster.services().listener.on({Event::Kind::failed, context_.machine, context_.stage, context_.label});
  const Failure failure{
      {}, context_.stage, context_.label, step_order_.at(parts_.front().at).step->where, problems};
  problems_of([&] { finish({.failure = failure}, cluster.store()); });
}

void StepJob::begin() {
  {
    const auto lock = records_.lock();
    begun_ = true;
    for (const auto& part : parts_) {
      records_.begin(part.at, {part.fingerprint, context_.attempt, context_.log, 0, rest_runs_too_});
    }
  }
  for (const auto& part : parts_) records_.store(part.at.machine);
}

void StepJob::finish(const StepResult& result, const Store& store) {
  for (auto& part : parts_) {
    const auto& name = step_order_.name(part.at.machine);
    part.result = {.interrupted = result.interrupted};
    if (!result.failure || result.spared.contains(name)) continue;
    part.result.failure = result.failure;
    part.result.failure->machine = name;
  }
  if (!begun_ || result.interrupted) return;

  for (const auto& part : parts_) {
    auto files = store_outputs(part.result.failure ? Files{} : result.outputs, store);
    const auto lock = records_.lock();
    part.result.failure
        ? records_.fail(part.at)
        : records_.succeed(part.at, {part.fingerprint, std::move(files), result.untouched, resolved_.reads});
  }
  for (const auto& part : parts_) records_.store(part.at.machine);
}

}  // namespace vprov::run
