#include "plan/changes/record_matching.h"

#include <algorithm>
#include <deque>
#include <map>

#include "plan/changes/fingerprint.h"
#include "plan/changes/stage_matching.h"

namespace vprov::plan {
namespace {

std::string digest_as_written(const Step& step, const Project& project,
                              const std::function<std::string(const Reference&)>& spell) {
  const auto written = replace_references(portable_options(step, project), [&](std::size_t index) -> Json {
    return spell(project.references[index]);
  });
  return digest_of(Json::array({step.type, written}));
}

class Matcher {
 public:
  Matcher(const std::vector<OrderedStep>& steps, const std::vector<StepRecord>& records)
      : steps_(steps), records_(records), matches_(steps.size()), takers_(records.size()) {}

  // Equal steps are told apart by their stage, and then by their occurrence.
  void match_keys(std::string StepRecord::*stored, const std::function<std::string(std::size_t)>& key_at) {
    for (const bool within_stage : {true, false}) {
      std::map<std::pair<std::string, std::string>, std::deque<std::size_t>> free;
      for (std::size_t index = 0; index < records_.size(); ++index) {
        const auto& record = records_[index];
        if (!takers_[index]) free[{record.*stored, within_stage ? record.stage : ""}].push_back(index);
      }
      for (std::size_t position = 0; position < steps_.size(); ++position) {
        if (matches_[position]) continue;
        auto& equal = free[{key_at(position), within_stage ? step(position).stage : ""}];
        if (equal.empty()) continue;
        take(position, equal.front());
        equal.pop_front();
      }
    }
  }

  // An unnamed step that stands where an unclaimed record of its stage stood is that step, edited. So it
  // keeps its outputs, and `up` does not take it for unfinished.
  void match_edits() {
    std::map<std::string, std::size_t> gaps;  // By stage: behind the record that it matched last.
    for (auto index = records_.size(); index-- > 0;) gaps[records_[index].stage] = index;
    for (std::size_t position = 0; position < steps_.size(); ++position) {
      const auto& edited = step(position);
      if (!gaps.contains(edited.stage)) continue;
      auto& gap = gaps.at(edited.stage);
      for (auto index = gap; !matches_[position] && edited.name.empty() && index < records_.size(); ++index) {
        const auto& record = records_[index];
        if (record.stage != edited.stage || record.orphaned) continue;
        if (takers_[index] && step(*takers_[index]).stage == edited.stage) break;
        if (!takers_[index] && !record.named && record.type == edited.type) take(position, index);
      }
      if (matches_[position] && records_[*matches_[position]].stage == edited.stage) {
        gap = *matches_[position] + 1;
      }
    }
  }

  // A closed `after` block is known only by its steps. If all of them have been replaced, it is still the
  // block whose records are left over.
  void match_rewritten_blocks() {
    std::set<int> known;
    for (std::size_t position = 0; position < steps_.size(); ++position) {
      if (matches_[position]) known.insert(step(position).block);
    }
    for (std::size_t index = 0; index < records_.size(); ++index) {
      const auto& record = records_[index];
      if (takers_[index] || !record.closed || record.orphaned || !is_generated_name(record.stage)) continue;
      for (std::size_t position = 0; !takers_[index] && position < steps_.size(); ++position) {
        if (step(position).stage == record.stage && known.insert(step(position).block).second) {
          take(position, index);
        }
      }
    }
  }

  const Matches& matches() const { return matches_; }

 private:
  const Step& step(std::size_t position) const { return *steps_[position].step; }

  void take(std::size_t position, std::size_t index) {
    matches_[position] = index;
    takers_[index] = position;
  }

  const std::vector<OrderedStep>& steps_;
  const std::vector<StepRecord>& records_;
  Matches matches_;
  std::vector<std::optional<std::size_t>> takers_;  // By record: the position of its step.
};

}  // namespace

std::string content_key_of(const Step& step, const Project& project) {
  return digest_as_written(step, project, &Reference::text);
}

StepKeys keys_of(const Step& step, const Project& project) {
  const auto key = step.name.empty() ? content_key_of(step, project) : step.type + " " + step.name;
  const auto reads_outputs = [&](std::size_t index) { return project.references[index].reads_outputs(); };
  if (!step.name.empty() || std::ranges::none_of(references_in(step.options), reads_outputs))
    return {key, key};
  return {key, digest_as_written(step, project, [](const Reference& reference) {
            return std::string(reference.text).erase(reference.text.find('(') + 1, reference.stage.size());
          })};
}

Matches match_records(const StepOrder& step_order, MachineIndex machine, History& history) {
  std::vector<StepKeys> keys;
  for (const auto& ordered : step_order.steps(machine))
    keys.push_back(keys_of(*ordered.step, step_order.project()));
  Matcher matcher(step_order.steps(machine), history.records);
  matcher.match_keys(&StepRecord::key, [&](std::size_t position) { return keys[position].key; });
  matcher.match_keys(&StepRecord::loose_key, [&](std::size_t position) { return keys[position].loose_key; });
  match_stages(step_order, machine, matcher.matches(), history);
  matcher.match_edits();
  matcher.match_rewritten_blocks();
  for (std::size_t position = 0; const auto match : matcher.matches()) {
    if (match) history.records[*match].loose_key = keys[position].loose_key;
    ++position;
  }
  return matcher.matches();
}

}  // namespace vprov::plan
