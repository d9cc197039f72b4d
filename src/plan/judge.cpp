#include "plan/judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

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

Judge::Judge(const Request& request, const Outline& outline, const Graph& graph, const Ledger& ledger,
             Values& values, World& world, Unknowns unknowns)
    : request_(request),
      outline_(outline),
      graph_(graph),
      ledger_(ledger),
      values_(values),
      world_(world),
      unknowns_(unknowns),
      entered_(outline.machine_count()) {
  find_prerequisites();
  if (request.mode != Mode::boot && !is_narrowed()) refuse_unreachable_steps();
}

std::optional<std::string> Judge::reason_to_run(NodeId id) {
  const auto& node = graph_.nodes[id];
  if (node.kind == Node::Kind::boot) {
    const auto& name = outline_.name(node.at.machine);
    if (!request_.may_boot(name) || request_.running.contains(name)) return std::nullopt;
    return request_.created.contains(name) ? "not running" : "new machine";
  }
  if (node.kind == Node::Kind::finale) return "has triggers";
  if (node.kind != Node::Kind::step || is_barred(node.at)) return std::nullopt;
  auto reason = reason_for_step(id);
  if (reason) entered_[node.at.machine] = node.stage;
  return reason;
}

std::optional<std::string> Judge::reason_for_step(NodeId id) {
  const auto at = graph_.nodes[id].at;
  const auto& slot = outline_.slot(at);
  if (request_.mode == Mode::provision && is_target(at.machine) && is_selected(*slot.step)) {
    return "asked for";
  }
  if (slot.step->run == Step::Run::never) return std::nullopt;

  if (request_.mode == Mode::sync) {
    if (auto change = change_of(at)) return change;
  } else if (needed_[id] && !is_narrowed()) {
    if (auto reason = why_unfinished(at)) return reason;
  }
  if (slot.step->run == Step::Run::always && request_.mode != Mode::provision) return "it always does";
  if (slot.is_wait() && entered_[at.machine] == slot.stage) return "follows a step that runs";
  return std::nullopt;
}

bool Judge::is_repeatable_wait(NodeId id) const {
  const auto& node = graph_.nodes[id];
  if (node.kind != Node::Kind::step) return false;
  const auto& slot = outline_.slot(node.at);
  return slot.is_wait() && slot.step->run != Step::Run::never && !is_barred(node.at) &&
         !ledger_[node.at.machine].is_closed(node.at.position) &&
         !ledger_[node.at.machine].record(node.at.position).success.empty();
}

std::optional<std::string> Judge::change_of(StepId step) {
  const auto& logbook = ledger_[step.machine];
  if (logbook.is_closed(step.position) || outline_.slot(step).run() == Step::Run::never) return std::nullopt;
  if (auto reason = why_unfinished(step)) return reason;
  const auto& record = logbook.record(step.position);
  if (auto reason = difference(record.fingerprint, fingerprint(step), unknowns_)) return reason;
  if (record.stale) return "follows a changed step";
  return std::nullopt;
}

Fingerprint Judge::fingerprint(StepId step) {
  return fingerprint_of(outline_.slot(step), outline_.project(), outline_.names(), values_, world_);
}

void Judge::excuse_stage(StepId failed) {
  excused_.emplace(failed.machine, outline_.slot(failed).stage);
}

bool Judge::is_barred(StepId step) const {
  const auto& slot = outline_.slot(step);
  const bool reopened = request_.force && is_target(step.machine) && slot.step->stage == request_.stage;
  return request_.mode == Mode::boot || slot.left_to || !is_reachable(step.machine) ||
         (ledger_[step.machine].is_closed(step.position) && !reopened) ||
         (slot.staged() && excused_.contains({step.machine, slot.stage}));
}

bool Judge::is_target(MachineIndex machine) const {
  return request_.targets.contains(outline_.name(machine));
}

bool Judge::is_reachable(MachineIndex machine) const {
  return request_.may_boot(outline_.name(machine)) || request_.running.contains(outline_.name(machine));
}

bool Judge::is_selected(const Step& step) const {
  if (!request_.stage.empty() && step.stage != request_.stage) return false;
  const auto lists = [&](const std::string& word) {
    return std::ranges::count(request_.provisioners, word) > 0;
  };
  if (step.run == Step::Run::never) return lists(step.name);
  return request_.provisioners.empty() || lists(step.name) || lists(step.type);
}

std::optional<std::string> Judge::why_unfinished(StepId step) const {
  switch (ledger_[step.machine].record(step.position).status) {
    case Record::Status::none:
      if (!request_.created.contains(outline_.name(step.machine))) return "new machine";
      return ledger_[step.machine].is_provisioned() ? "new step" : "has not run yet";
    case Record::Status::pending:
      return "was interrupted";
    case Record::Status::failed:
      return "failed last time";
    case Record::Status::done:
      break;
  }
  return std::nullopt;
}

bool Judge::needs_its_waits(const Node& node) const {
  const auto& logbook = ledger_[node.at.machine];
  if (node.kind != Node::Kind::step) return !logbook.is_provisioned();
  const auto& slot = outline_.slot(node.at);
  if (slot.run() == Step::Run::always && !outline_.sources_of(node.at.machine, slot).empty()) return true;
  return !logbook.is_provisioned() && !logbook.is_finished(node.at.position);
}

// A new machine needs all that it waits for, even a step that was added to a provisioned machine later.
// So does a `run: "always"` step that reads outputs.
void Judge::find_prerequisites() {
  needed_.assign(graph_.nodes.size(), request_.mode == Mode::provision);
  std::vector<NodeId> pending;
  for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
    const auto& node = graph_.nodes[id];
    if (node.included && node.kind != Node::Kind::gate && is_reachable(node.at.machine) &&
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

void Judge::refuse_unreachable_steps() const {
  for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
    const auto& node = graph_.nodes[id];
    if (!node.included || !needed_[id] || node.kind != Node::Kind::step || is_reachable(node.at.machine)) {
      continue;
    }
    if (ledger_[node.at.machine].is_finished(node.at.position)) continue;
    const auto& name = outline_.name(node.at.machine);
    throw Error(outline_.slot(node.at).step->where,
                fmt::format("this step has to run first, but its machine '{}' is not running", name),
                fmt::format("Run: vprov up {}", shell_quote(name)));
  }
}

}  // namespace vprov::plan
