#include "plan/changes/stage_matching.h"

#include <algorithm>

#include "base/text.h"
#include "plan/changes/fingerprint.h"

namespace vprov::plan {
namespace {

using Renames = std::map<std::string, std::string>;

constexpr std::string_view generated_prefix = "after:";

std::string renamed(const std::string& name, const Renames& renames) {
  const auto found = renames.find(name);
  return found == renames.end() ? name : found->second;
}

// "after:a,b" of "after:a,b#2".
std::string without_number(const std::string& generated) {
  const auto last = generated.find_last_not_of("0123456789");
  return generated[last] == '#' ? generated.substr(0, last) : generated;
}

// `renames` may swap names, but may not give two stages one.
void rename_stages(History& history, const Renames& renames) {
  if (renames.empty()) return;
  for (auto& record : history.records) record.stage = renamed(record.stage, renames);
  for (auto& [name, stage] : std::exchange(history.stages, {})) {
    history.stages.emplace(renamed(name, renames), std::move(stage));
  }
}

void rename_mentions(StepRecord& record, const Renames& renames) {
  for (auto& stage : record.reads) stage = renamed(stage, renames);
  for (const auto& [before, now] : renames) {
    if (auto part = record.fingerprint.extract(watched_stage_part(before))) {
      record.fingerprint.emplace(watched_stage_part(now), std::move(part.mapped()));
    }
  }
}

// `renames`, and what follows from them for the history's `after` blocks.
Renames with_after_blocks(const History& history, Renames renames) {
  for (const auto& [name, stage] : history.stages) {
    if (!is_generated_name(name)) continue;
    const auto base = without_number(name);
    auto targets = split(base.substr(generated_prefix.size()), ',');
    for (auto& target : targets) target = renamed(target, renames);
    auto now = std::string(generated_prefix) + join(targets, ",") + name.substr(base.size());
    if (!history.stages.contains(now)) renames.emplace(name, std::move(now));
  }
  return renames;
}

// A named stage that has left the file is the new stage that holds one of its steps, on whatever machine.
Renames find_renames(const StepOrder& step_order, const Histories& histories) {
  std::set<std::string> stored;
  std::map<std::string, std::string> gone;  // The stage of each key.
  for (const auto& [machine, history] : histories) {
    for (const auto& [name, stage] : history.stages) stored.insert(name);
    for (const auto& record : history.records) {
      const auto& stage = record.stage;
      if (stage.empty() || is_generated_name(stage) || step_order.names().find_stage(stage)) continue;
      gone.insert({{record.key, stage}, {record.loose_key, stage}});
    }
  }
  Renames renames;
  if (gone.empty()) return renames;
  for (const auto& machine : step_order.project().machines) {
    for (const auto& step : machine.steps) {
      if (step.stage.empty() || is_generated_name(step.stage) || stored.contains(step.stage)) continue;
      const auto keys = keys_of(step, step_order.project());
      const auto found = gone.find(gone.contains(keys.key) ? keys.key : keys.loose_key);
      if (found != gone.end() && renames.emplace(found->second, step.stage).second) stored.insert(step.stage);
    }
  }
  return renames;
}

class StageMatcher {
 public:
  StageMatcher(const StepOrder& step_order, MachineIndex machine, const Matches& matches, History& history)
      : names_(step_order.names()), history_(history) {
    std::vector<bool> taken(history.records.size());
    for (std::size_t position = 0; const auto& ordered : step_order.steps(machine)) {
      if (ordered.staged()) today_.insert(ordered.step->stage);
      const auto match = matches[position++];
      if (!match) continue;
      taken[*match] = true;
      if (ordered.staged()) ++moves_[history.records[*match].stage][ordered.step->stage];
    }
    for (std::size_t index = 0; index < taken.size(); ++index) {
      if (!taken[index] && !history.records[index].orphaned) edited_.insert(history.records[index].stage);
    }
  }

  Renames match() {
    for (const auto& [name, stage] : history_.stages) {
      if (keeps_its_name(name)) assign(name, name);
    }
    follow_steps();
    for (const bool same_rerun : {true, false}) follow_targets(same_rerun);
    for (const auto& [name, stage] : history_.stages) {
      auto free = name;
      const auto is_anothers = [&] {
        return claimed_.contains(free) || (is_generated_name(free) && today_.contains(free)) ||
               (free != name && history_.stages.contains(free));
      };
      while (!result_.contains(name) && is_anothers()) free += " (earlier)";
      assign(name, free);
    }
    std::erase_if(result_, [](const auto& entry) { return entry.first == entry.second; });
    return std::move(result_);
  }

 private:
  // A name that the user has chosen holds, unless all of its steps have left, and others have taken it.
  bool keeps_its_name(const std::string& name) {
    if (is_generated_name(name) || names_.find_stage(name) == nullptr) return false;
    return !today_.contains(name) || edited_.contains(name) || moves_[name].empty() ||
           moves_[name].contains(name);
  }

  // Each goes where most of its steps are.
  void follow_steps() {
    std::vector<std::tuple<int, bool, std::string, std::string>> candidates;
    for (const auto& [name, stage] : history_.stages) {
      for (const auto& [to, count] : moves_[name]) candidates.emplace_back(-count, to != name, name, to);
    }
    std::ranges::sort(candidates);
    for (const auto& [count, moved, from, to] : candidates) {
      // The hooks of a name that is still in the file stay with that name.
      if (assign(from, to) && moved && !is_generated_name(from) && today_.contains(from)) {
        history_.stages.at(from).on_destroy.clear();
      }
    }
  }

  // An `after` block whose steps have all been edited is one that waits for the same.
  void follow_targets(bool same_rerun) {
    for (const auto& [name, stage] : history_.stages) {
      if (!is_generated_name(name) || !edited_.contains(name) || result_.contains(name)) continue;
      const auto fits = [&, closed = stage.closed](const std::string& other) {
        return today_.contains(other) && (!same_rerun || names_.find_stage(other)->rerun != closed);
      };
      if (fits(name)) assign(name, name);
      for (const auto& other : today_) {
        if (is_generated_name(other) && without_number(other) == without_number(name) && fits(other)) {
          assign(name, other);
        }
      }
    }
  }

  bool assign(const std::string& stored, const std::string& today) {
    if (result_.contains(stored) || !claimed_.insert(today).second) return false;
    result_.emplace(stored, today);
    return true;
  }

  const NameIndex& names_;
  History& history_;
  std::set<std::string> today_;                              // The stages with steps on this machine.
  std::map<std::string, std::map<std::string, int>> moves_;  // By stored stage: how many steps are where.
  std::set<std::string> edited_;  // Stored stages with a step that is no longer found as it was.
  std::set<std::string> claimed_;
  Renames result_;
};

}  // namespace

bool is_generated_name(const std::string& stage) {
  return stage.starts_with(generated_prefix);
}

void follow_renamed_stages(const StepOrder& step_order, Histories& histories) {
  const auto renames = find_renames(step_order, histories);
  if (renames.empty()) return;
  for (auto& [machine, history] : histories) {
    rename_stages(history, with_after_blocks(history, renames));
    for (auto& record : history.records) rename_mentions(record, renames);
  }
}

void match_stages(const StepOrder& step_order, MachineIndex machine, const Matches& matches,
                  History& history) {
  rename_stages(history, StageMatcher(step_order, machine, matches, history).match());
}

}  // namespace vprov::plan
