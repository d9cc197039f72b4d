#include "plan/changes/kept_stages.h"

#include <algorithm>

namespace vprov::plan {
namespace {

// Whether the stage was the machine's when the file was last read.
bool is_member(const History& history, const std::string& stage) {
  return std::ranges::any_of(
      history.records, [&](const StepRecord& record) { return record.stage == stage && !record.orphaned; });
}

void hand_down(const std::string& stage, History& heir, const Histories& histories) {
  if (is_member(heir, stage)) return;
  // Format 1 has no sequence, so there the machine that had the job last wins.
  const auto rank = [&](const History& history) {
    return std::tuple(history.stages.at(stage).sequence, is_member(history, stage), &history == &heir);
  };
  const History* newest = nullptr;
  for (const auto& [machine, history] : histories) {
    const auto found = history.stages.find(stage);
    if (found == history.stages.end() || !found->second.keep || !found->second.finished) continue;
    if (newest == nullptr || rank(history) > rank(*newest)) newest = &history;
  }
  if (newest == nullptr || newest == &heir) return;

  const auto own_hooks = heir.stages[stage].on_destroy;
  heir.drop_stage(stage);
  heir.stages.emplace(stage, newest->stages.at(stage)).first->second.on_destroy = own_hooks;
  // If that machine has given the job up since, all of its records are orphans.
  const bool given_up = !is_member(*newest, stage);
  for (const auto& record : newest->records) {
    if (record.stage != stage) continue;
    auto& copy = heir.records.emplace_back(record);
    copy.orphaned = record.orphaned && !given_up;
    copy.attempt.clear();
  }
}

std::set<std::string> stages_needed_by(const std::set<std::string>& machines, const Histories& histories,
                                       const StepOrder& step_order) {
  std::set<std::string> stages;
  for (const auto& name : machines) {
    if (const auto found = histories.find(name); found != histories.end()) {
      for (const auto& record : found->second.records) {
        stages.insert(record.reads.begin(), record.reads.end());
        if (record.orphaned) stages.insert(record.stage);
      }
    }
    const auto machine = step_order.names().find_machine(name);
    if (!machine) continue;
    for (const auto& ordered : step_order.steps(*machine)) {
      for (const auto& source : step_order.sources_of(*machine, ordered)) stages.insert(source.stage->name);
    }
  }
  return stages;
}

}  // namespace

void hand_down_kept_stages(const StepOrder& step_order, Histories& histories) {
  for (const auto* stage : step_order.stages()) {
    if (stage->keep && !stage->rerun && step_order.members(*stage).size() == 1) {
      hand_down(stage->name, histories[step_order.name(step_order.members(*stage).front())], histories);
    }
  }
}

void drop_unread_kept_stages(const StepOrder& step_order, const std::set<std::string>& survivors,
                             Histories& histories) {
  const auto needed = stages_needed_by(survivors, histories, step_order);
  for (auto& [machine, history] : histories) {
    if (survivors.contains(machine)) continue;
    auto kept = history.kept_stages();
    for (const auto& [stage, record] : history.stages) {
      if (!needed.contains(stage)) kept.drop_stage(stage);
    }
    history = std::move(kept);
  }
}

}  // namespace vprov::plan
