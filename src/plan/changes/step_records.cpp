#include "plan/changes/step_records.h"

#include <algorithm>

#include "plan/changes/kept_stages.h"
#include "plan/changes/stage_matching.h"
#include "state/document.h"

namespace vprov::plan {

StepRecords::StepRecords(const StepOrder& step_order, MachineIndex machine, History history)
    : step_order_(&step_order),
      machine_(machine),
      provisioned_(history.provisioned),
      has_records_(!history.records.empty()),
      records_(steps().size()) {
  if (history.records.empty() && history.stages.empty()) return;
  const auto matches = match_records(step_order, machine, history);
  stages_ = std::move(history.stages);
  for (std::size_t position = 0; position < matches.size(); ++position) {
    if (!matches[position]) continue;
    records_[position] = std::exchange(history.records[*matches[position]], {});
    describe(position);
  }
  for (auto& record : history.records) {
    if (record.status == StepRecord::Status::none) continue;
    record.orphaned = true;
    record.place = records_.size() + orphans_.size();
    orphans_.push_back(std::move(record));
  }
  for (const auto& [name, record] : stages_) {
    const auto* stage = step_order.names().find_stage(name);
    if (stage == nullptr || step_order.positions(machine, *stage).empty()) continue;
    stage->rerun || record.undone ? set_closed(*stage, false) : close_added_steps(*stage);
    review(*stage);
  }
}

bool StepRecords::is_finished(std::size_t position) const {
  return records_[position].done() || steps()[position].run() == Step::Run::never || is_closed(position);
}

const StageRecord* StepRecords::stage(const std::string& name) const {
  const auto found = stages_.find(name);
  return found == stages_.end() ? nullptr : &found->second;
}

bool StepRecords::has_failed_in(const Stage& stage) const {
  return std::ranges::any_of(step_order_->span(machine_, stage), [&](std::size_t position) {
    return records_[position].cut_short() && !is_finished(position);
  });
}

bool StepRecords::is_stuck_in(const Stage& stage) const {
  const auto* record = this->stage(stage.name);
  return record != nullptr && (record->underway || has_failed_in(stage));
}

bool StepRecords::would_change_machine(std::size_t position, const Fingerprint& fingerprint) const {
  const auto& step = *steps()[position].step;
  return records_[position].fingerprint != fingerprint || !(step.is_wait() || step.run == Step::Run::always);
}

void StepRecords::begin(std::size_t position, StepStart start) {
  const auto& ordered = steps()[position];
  const auto& step = *ordered.step;
  const bool reopened = is_closed(position);
  if (reopened) set_closed(*ordered.stage, false);

  const bool has_effect = would_change_machine(position, start.fingerprint);
  auto& record = change(position);
  const bool changed = record.fingerprint != start.fingerprint;
  const bool in_one_pass = start.rest_runs_too && (reopened || (ordered.stage && ordered.stage->batch));
  if (changed || record.stale || (has_effect && (!record.done() || in_one_pass))) {
    for (auto behind = position + 1; behind < steps().size() && steps()[behind].stage == ordered.stage;
         ++behind) {
      const auto& other = records_[behind];
      if (other.done() && !other.closed && !other.stale) change(behind).stale = true;
    }
  }
  const auto is_replaced = [&](const StepRecord& orphan) {
    return orphan.stage == step.stage && !orphan.closed;
  };
  if (changed && std::erase_if(orphans_, is_replaced) > 0) all_changed_ = true;

  auto keys = keys_of(step, step_order_->project());
  record.key = std::move(keys.key);
  record.loose_key = std::move(keys.loose_key);
  record.status = StepRecord::Status::pending;
  record.attempt = std::move(start.attempt);
  record.log = std::move(start.log);
  has_records_ = true;
  describe(position);
  if (ordered.stage == nullptr || !stages_.contains(ordered.stage->name)) return;
  auto& stage = stages_.at(ordered.stage->name);
  stage.underway = stage.underway || has_effect;
  if (ordered.staged()) {
    stage.closed = stage.undone = false;
    stage.sequence = start.sequence;
  }
  review(*ordered.stage);
}

void StepRecords::succeed(std::size_t position, StepOutputs outputs) {
  auto& record = change(position);
  const bool edited = record.fingerprint != outputs.fingerprint;
  std::erase_if(outputs.untouched, [&](const std::string& file) {
    return !outputs.files.contains(file) || !(edited || record.inherited.contains(file));
  });
  record.status = StepRecord::Status::done;
  record.stale = false;
  record.success = record.attempt;
  record.outputs = std::move(outputs.files);
  record.inherited = std::move(outputs.untouched);
  record.reads = std::move(outputs.reads);
  record.sensitive = record.sensitive || outputs.sensitive;
  set_fingerprint(position, std::move(outputs.fingerprint));
  if (const auto* stage = steps()[position].stage) review(*stage);
  update_provisioned();
}

void StepRecords::fail(std::size_t position) {
  change(position).status = StepRecord::Status::failed;
}

void StepRecords::outdate_orphans() {
  for (auto& orphan : orphans_) {
    if (!orphan.closed && !std::exchange(orphan.stale, true)) all_changed_ = true;
  }
}

void StepRecords::set_on_destroy(const std::string& stage, BlobId hooks) {
  auto& stored = stages_.at(stage).on_destroy;
  if (stored != hooks) changed_stages_.insert(stage);
  stored = std::move(hooks);
}

void StepRecords::set_fingerprint(std::size_t position, Fingerprint fingerprint) {
  auto& record = change(position);
  record.fingerprint = std::move(fingerprint);
  record.fingerprint_format = history_format;
}

void StepRecords::update_provisioned() {
  if (provisioned_) return;
  // From the end, where an unfinished step is found soonest.
  auto left = records_.size();
  while (left > 0 && is_finished(left - 1)) --left;
  provisioned_ = left == 0;
}

History StepRecords::history() const {
  History history{provisioned_, {}, stages_};
  std::ranges::copy_if(records_, std::back_inserter(history.records),
                       [](const StepRecord& record) { return record.status != StepRecord::Status::none; });
  history.records.insert(history.records.end(), orphans_.begin(), orphans_.end());
  return history;
}

std::optional<StepRecords::Update> StepRecords::take_update() {
  const auto positions = std::exchange(changed_records_, {});
  const auto stages = std::exchange(changed_stages_, {});
  if (std::exchange(all_changed_, false)) return Update{history(), true};
  if (positions.empty() && stages.empty()) return std::nullopt;
  History changes{provisioned_};
  for (const auto position : positions) {
    if (records_[position].status != StepRecord::Status::none) changes.records.push_back(records_[position]);
  }
  for (const auto& name : stages) changes.stages.emplace(name, stages_.at(name));
  return Update{std::move(changes)};
}

StepRecord& StepRecords::change(std::size_t position) {
  if (!all_changed_) changed_records_.insert(position);
  return records_[position];
}

// Since it ran, a step may have moved, or become sensitive.
void StepRecords::describe(std::size_t position) {
  const auto& ordered = steps()[position];
  const auto& step = *ordered.step;
  auto& record = records_[position];
  record.place = position;
  record.stage = step.stage;
  record.type = step.type;
  record.label = label_of(step);
  record.named = !step.name.empty();
  record.orphaned = false;
  record.closed = record.closed && ordered.staged();
  record.sensitive = record.sensitive || step.sensitive;
  if (ordered.staged()) stages_.try_emplace(step.stage);
}

void StepRecords::set_closed(const Stage& stage, bool closed) {
  stages_.at(stage.name).closed = closed;
  for (const auto position : step_order_->positions(machine_, stage)) {
    if (is_closed(position) != closed) change(position).closed = closed;
  }
  for (auto& orphan : orphans_) {
    if (!closed && orphan.stage == stage.name && std::exchange(orphan.closed, false)) all_changed_ = true;
  }
}

// A step that is added to a closed stage is an edit of it. A new `after` block is not, although it is one
// stage with the blocks that have the same options.
void StepRecords::close_added_steps(const Stage& stage) {
  const auto positions = step_order_->positions(machine_, stage);
  std::set<int> closed_blocks;
  for (const auto position : positions) {
    if (is_closed(position)) closed_blocks.insert(steps()[position].step->block);
  }
  for (const auto position : positions) {
    const bool added = is_generated_name(stage.name) ? closed_blocks.contains(steps()[position].step->block)
                                                     : stages_.at(stage.name).closed;
    if (added) records_[position].closed = true;
  }
}

// Brings a started stage's record up to date with its steps and its options.
void StepRecords::review(const Stage& stage) {
  const auto found = stages_.find(stage.name);
  if (found == stages_.end()) return;
  const auto is_current = [&](std::size_t position) {
    const auto& record = records_[position];
    return record.closed || (steps()[position].run() == Step::Run::never ? !record.cut_short()
                                                                         : record.done() && !record.stale);
  };
  // From the end, where an unfinished step is found soonest.
  const auto span = step_order_->span(machine_, stage);
  bool inside = true;
  bool all = true;
  for (auto position = span.back() + 1; inside && position-- > span.front();) {
    if (is_current(position)) continue;
    all = all && steps()[position].run() == Step::Run::never;
    inside = !steps()[position].staged();
  }

  auto& record = found->second;
  record.order = static_cast<int>(step_order_->index_of(stage));
  record.keep = stage.keep;
  record.finished = record.finished || inside;
  record.underway = record.underway && !all;
  if (inside && !stage.rerun && !record.undone) set_closed(stage, true);
  if (!all_changed_) changed_stages_.insert(stage.name);
}

RecordsByMachine match_histories(const StepOrder& step_order, Histories& histories) {
  follow_renamed_stages(step_order, histories);
  hand_down_kept_stages(step_order, histories);
  RecordsByMachine all;
  all.reserve(step_order.machine_count());
  for (MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) {
    auto stored = histories.extract(step_order.name(machine));
    all.emplace_back(step_order, machine, stored ? std::move(stored.mapped()) : History{});
  }
  // A machine that has left the file has given up its kept stages.
  for (auto& [machine, history] : histories) {
    for (auto& record : history.records) {
      const auto stage = history.stages.find(record.stage);
      record.orphaned = record.orphaned || (stage != history.stages.end() && stage->second.keep);
    }
  }
  return all;
}

}  // namespace vprov::plan
