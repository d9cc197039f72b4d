#include "run/project_records.h"

#include <algorithm>

#include "base/workers.h"
#include "plan/changes/fingerprint.h"
#include "run/format_1.h"
#include "steps/hooks.h"

namespace vprov::run {
namespace {

// A machine that does not exist has only its kept stages, whatever has not been cleared away yet.
Histories histories_of(const Store& store, const std::set<std::string>& created) {
  auto histories = store.histories().all();
  for (auto& [machine, history] : histories) {
    if (!created.contains(machine)) history = history.kept_stages();
  }
  return histories;
}

std::uint64_t next_sequence(const Histories& histories) {
  std::uint64_t highest = 0;
  for (const auto& [machine, history] : histories) {
    for (const auto& [name, stage] : history.stages) highest = std::max(highest, stage.sequence);
  }
  return highest + 1;
}

}  // namespace

ProjectRecords::ProjectRecords(const plan::StepOrder& step_order, Cluster& cluster,
                               const std::set<std::string>& created)
    : step_order_(step_order),
      cluster_(cluster),
      inputs_(cluster),
      others_(histories_of(cluster.store(), created)),
      sequence_(next_sequence(others_)),
      all_(plan::match_histories(step_order, others_)),
      values_(step_order, all_, inputs_),
      file_mutexes_(all_.size()) {
  upgrade_fingerprints(step_order, all_, inputs_.files());
}

ResolvedStep ProjectRecords::resolve(const plan::OrderedStep& ordered, Files* large_inputs) {
  auto resolved = resolve(*ordered.step, large_inputs);
  ordered.apply_stage_options(resolved.step);
  return resolved;
}

void ProjectRecords::read_addresses() {
  inputs_.read_addresses();
  values_.forget_addresses();
}

void ProjectRecords::note_first_downloads(const std::map<std::string, std::string>& downloads) {
  if (downloads.empty()) return;
  for (plan::StepId id{0}; id.machine < all_.size(); ++id.machine) {
    for (id.position = 0; id.position < step_order_.steps(id.machine).size(); ++id.position) {
      const auto found = downloads.find(plan::download_key(*step_order_.at(id).step));
      if (found == downloads.end() || !record(id).done()) continue;
      auto parts = record(id).fingerprint;
      if (parts.emplace(plan::download_part, found->second).second)
        all_[id.machine].set_fingerprint(id.position, std::move(parts));
    }
  }
}

void ProjectRecords::begin(plan::StepId step, plan::StepStart start) {
  if (!orphans_outdated_ && all_[step.machine].would_change_machine(step.position, start.fingerprint)) {
    orphans_outdated_ = true;
    for (plan::MachineIndex machine = 0; machine < all_.size(); ++machine) {
      if (all_[machine].orphans().empty()) continue;
      all_[machine].outdate_orphans();
      with_orphans_.push_back(machine);
    }
  }
  start.sequence = sequence_;
  all_[step.machine].begin(step.position, std::move(start));
  attach_hooks(step.machine);
}

void ProjectRecords::succeed(plan::StepId step, plan::StepOutputs outputs) {
  all_[step.machine].succeed(step.position, std::move(outputs));
  if (const auto* stage = step_order_.at(step).stage) values_.forget(*stage);
  inputs_.files().forget_listings();
}

void ProjectRecords::fail(plan::StepId step) {
  all_[step.machine].fail(step.position);
  inputs_.files().forget_listings();
}

void ProjectRecords::store(plan::MachineIndex machine) {
  auto held = lock();
  const auto others = std::exchange(with_orphans_, {});
  held.unlock();
  for (const auto other : others) store_one(other);
  store_one(machine);
}

void ProjectRecords::store_one(plan::MachineIndex machine) {
  const std::lock_guard in_turn(file_mutexes_[machine]);
  auto held = lock();
  auto update = all_[machine].take_update();
  held.unlock();
  if (!update) return;
  auto& files = cluster_.store().histories();
  const auto& name = step_order_.name(machine);
  update->whole ? files.replace(name, std::move(update->history)) : files.amend(name, update->history);
}

void ProjectRecords::store_all() {
  auto& files = cluster_.store().histories();
  auto histories = others_;
  for (plan::MachineIndex machine = 0; machine < all_.size(); ++machine) {
    const auto& name = step_order_.name(machine);
    // A kept stage is handed down for good only to a machine that has been created.
    if (!cluster_.registry().exists(name) && files.holds(name, {})) continue;
    if (cluster_.registry().exists(name)) attach_hooks(machine);
    all_[machine].take_update();
    histories[name] = all_[machine].history();
    // Cached steps are recorded before their machine is created, which may then fail.
    if (!cluster_.registry().exists(name)) histories[name] = histories[name].kept_stages();
  }
  std::vector<std::string> changed;
  for (const auto& [name, history] : histories) {
    if (!files.holds(name, history)) changed.push_back(name);
  }
  for_each_machine(changed, [&](const std::string& name) { files.replace(name, histories.at(name)); });
}

// Stores today's `on_destroy` steps with the stages that the machine has started.
void ProjectRecords::attach_hooks(plan::MachineIndex machine) {
  auto& records = all_[machine];
  std::map<std::string, std::vector<StoredHook>> by_stage;
  for (const auto& hook : step_order_.machine(machine).on_destroy) {
    if (records.stage(hook.stage) == nullptr) continue;
    auto& stored = by_stage[hook.stage].emplace_back(StoredHook{.run_on = hook.run_on, .where = hook.where});
    const auto problems = problems_of([&] {
      for (const auto& step : hook.steps) stored.actions.push_back(resolve(step));
    });
    if (!problems.empty()) stored.obstacle = problems.front().what;
  }
  for (const auto& [stage, hooks] : by_stage) {
    // Values that were known once, and have gone with their machine, are better than none.
    const bool complete = std::ranges::all_of(hooks, [](const auto& hook) { return hook.obstacle.empty(); });
    if (complete || records.stage(stage)->on_destroy.empty()) {
      records.set_on_destroy(stage, cluster_.store().put_blob(encode_hooks(hooks)));
    }
  }
}

Files load_outputs(const StepRecord& record, const Store& store) {
  Files files;
  for (const auto& [name, blob] : record.outputs) files[name] = store.blob(blob);
  return files;
}

std::map<std::string, BlobId> store_outputs(const Files& outputs, const Store& store) {
  std::map<std::string, BlobId> blobs;
  for (const auto& [name, content] : outputs) blobs[name] = store.put_blob(content);
  return blobs;
}

}  // namespace vprov::run
