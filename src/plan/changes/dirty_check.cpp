#include "plan/changes/dirty_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/cached_stages.h"

namespace vprov::plan {
namespace {

std::optional<std::string> difference(const Fingerprint& before, const Fingerprint& now, Unknowns unknowns) {
  std::vector<std::string> changed;
  std::vector<std::string> unknown;
  for (const auto& [part, digest] : now) {
    const auto old = before.find(part);
    if (old != before.end() && digest == unknown_part) {
      unknown.push_back(name_of_part(part));
    } else if (old == before.end() || old->second != digest) {
      changed.push_back(name_of_part(part));
    }
  }
  for (const auto& [part, digest] : before) {
    if (!now.contains(part)) changed.push_back(name_of_part(part));
  }
  if (!changed.empty()) return join(changed) + " changed";
  if (!unknown.empty() && unknowns == Unknowns::changed) {
    return fmt::format("if {} changes", join(unknown, " or "));
  }
  return std::nullopt;
}

}  // namespace

DirtyCheck::DirtyCheck(const Request& request, const StepOrder& step_order, const Graph& graph,
                       const RecordsByMachine& all_records, Values& values, PlanInputs& inputs,
                       Unknowns unknowns)
    : request_(request),
      step_order_(step_order),
      graph_(graph),
      all_records_(all_records),
      values_(values),
      inputs_(inputs),
      unknowns_(unknowns),
      entered_(step_order.machine_count()) {
  find_prerequisites();
  if (request.mode != Mode::boot && !request_.is_narrowed()) refuse_unreachable_steps();
}

std::optional<std::string> DirtyCheck::reason_to_run(NodeId id) {
  const auto& node = graph_.nodes[id];
  if (node.kind == Node::Kind::boot) {
    const auto& name = step_order_.name(node.at.machine);
    if (!request_.may_boot(name)) return std::nullopt;
    if (request_.running.contains(name)) {
      const bool refreshes =
          request_.caching == Caching::refresh && !cached_stages_of(step_order_, node.at.machine).empty();
      return refreshes ? std::optional("its cached stages are built again") : std::nullopt;
    }
    return request_.created.contains(name) ? "not running" : "new machine";
  }
  if (node.kind == Node::Kind::after_triggers) return "has triggers";
  if (node.kind == Node::Kind::question && has_work_in(*node.stage, node.at.machine)) return "the stage runs";
  if (node.kind != Node::Kind::step || is_excluded(node.at)) return std::nullopt;
  auto reason = reason_for_step(id);
  if (reason) entered_[node.at.machine] = node.stage;
  return reason;
}

std::optional<std::string> DirtyCheck::reason_for_step(NodeId id) {
  const auto at = graph_.nodes[id].at;
  const auto& ordered = step_order_.at(at);
  if (request_.mode == Mode::provision && is_target(at.machine) && request_.selects(*ordered.step) &&
      !cached_.contains(at)) {
    return "asked for";
  }
  if (ordered.step->run == Step::Run::never) return std::nullopt;

  if (request_.mode == Mode::sync) {
    if (auto change = change_of(at)) return change;
  } else if (needed_[id] && !request_.is_narrowed()) {
    if (auto reason = why_unfinished(at)) return reason;
  }
  if (ordered.step->run == Step::Run::always && request_.mode != Mode::provision)
    return "it is set to run always";
  if (ordered.step->is_wait() && entered_[at.machine] == ordered.stage) return "follows a step that runs";
  return std::nullopt;
}

// Waits take no machine out of service, so their order does not matter.
bool DirtyCheck::has_work_in(const Stage& stage, MachineIndex machine) {
  return std::ranges::any_of(step_order_.span(machine, stage), [&](std::size_t position) {
    const StepId step{machine, position};
    const auto id = graph_.node_of(step);
    return graph_.nodes[id].included && !step_order_.at(step).step->is_wait() && !is_excluded(step) &&
           reason_for_step(id);
  });
}

bool DirtyCheck::is_repeatable_wait(NodeId id) const {
  const auto& node = graph_.nodes[id];
  if (node.kind != Node::Kind::step) return false;
  const auto& ordered = step_order_.at(node.at);
  return ordered.step->is_wait() && ordered.step->run != Step::Run::never && !is_excluded(node.at) &&
         !cached_.contains(node.at) && !all_records_[node.at.machine].is_closed(node.at.position) &&
         !all_records_[node.at.machine].record(node.at.position).success.empty();
}

std::optional<std::string> DirtyCheck::change_of(StepId step) {
  const auto& records = all_records_[step.machine];
  if (records.is_closed(step.position) || step_order_.at(step).run() == Step::Run::never) {
    return std::nullopt;
  }
  if (auto reason = why_unfinished(step)) return reason;
  const auto& record = records.record(step.position);
  if (auto reason = difference(record.fingerprint, fingerprint(step), unknowns_)) return reason;
  if (record.stale) return "follows a changed step";
  return std::nullopt;
}

Fingerprint DirtyCheck::fingerprint(StepId step) {
  const auto& ordered = step_order_.at(step);
  auto parts = fingerprint_of(ordered, step_order_.project(), step_order_.names(), values_, inputs_);
  // A script at a URL counts as the same until it has been seen to differ.
  const auto& before = all_records_[step.machine].record(step.position).fingerprint;
  if (const auto key = download_key(*ordered.step); !key.empty() && before.contains(download_part)) {
    parts[download_part] =
        request_.downloads.contains(key) ? request_.downloads.at(key) : before.at(download_part);
  }
  return parts;
}

void DirtyCheck::skip_rest_of_stage(StepId failed) {
  recovered_.emplace(failed.machine, step_order_.at(failed).stage);
}

bool DirtyCheck::is_excluded(StepId step) const {
  const auto& ordered = step_order_.at(step);
  const bool reopened = request_.force && is_target(step.machine) && ordered.step->stage == request_.stage;
  return request_.mode == Mode::boot || ordered.left_to || !is_reachable(step.machine) ||
         (all_records_[step.machine].is_closed(step.position) && !reopened) ||
         (ordered.staged() && recovered_.contains({step.machine, ordered.stage}));
}

bool DirtyCheck::is_target(MachineIndex machine) const {
  return request_.targets.contains(step_order_.name(machine));
}

bool DirtyCheck::is_reachable(MachineIndex machine) const {
  return request_.may_boot(step_order_.name(machine)) || request_.running.contains(step_order_.name(machine));
}

std::optional<std::string> DirtyCheck::why_unfinished(StepId step) const {
  switch (all_records_[step.machine].record(step.position).status) {
    case StepRecord::Status::none:
      if (!request_.created.contains(step_order_.name(step.machine))) return "new machine";
      return all_records_[step.machine].is_provisioned() ? "new step" : "has not run yet";
    case StepRecord::Status::pending:
      return "was interrupted";
    case StepRecord::Status::failed:
      return "failed last time";
    case StepRecord::Status::done:
      break;
  }
  return std::nullopt;
}

bool DirtyCheck::needs_its_waits(const Node& node) const {
  const auto& records = all_records_[node.at.machine];
  if (node.kind != Node::Kind::step) return !records.is_provisioned();
  const auto& ordered = step_order_.at(node.at);
  if (ordered.run() == Step::Run::always && !step_order_.sources_of(node.at.machine, ordered).empty())
    return true;
  return !records.is_provisioned() && !records.is_finished(node.at.position);
}

// A new machine needs all that it waits for, even a step that was added to a provisioned machine later.
// So does a `run: "always"` step that reads outputs.
void DirtyCheck::find_prerequisites() {
  needed_.assign(graph_.nodes.size(), request_.mode == Mode::provision);
  std::vector<NodeId> pending;
  for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
    const auto& node = graph_.nodes[id];
    if (node.included && node.kind != Node::Kind::barrier && is_reachable(node.at.machine) &&
        needs_its_waits(node)) {
      pending.push_back(id);
    }
  }
  while (!pending.empty()) {
    const auto id = pending.back();
    pending.pop_back();
    if (needed_[id]) continue;
    needed_[id] = true;
    pending.insert(pending.end(), graph_.nodes[id].waits.begin(), graph_.nodes[id].waits.end());
  }
}

void DirtyCheck::refuse_unreachable_steps() const {
  for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
    const auto& node = graph_.nodes[id];
    if (!node.included || !needed_[id] || node.kind != Node::Kind::step || is_reachable(node.at.machine)) {
      continue;
    }
    if (all_records_[node.at.machine].is_finished(node.at.position)) continue;
    const auto& name = step_order_.name(node.at.machine);
    throw Error(step_order_.at(node.at).step->where,
                fmt::format("this step has to run first, but its machine '{}' is not running", name),
                fmt::format("Run: vprov up {}", shell_quote(name)));
  }
}

}  // namespace vprov::plan
