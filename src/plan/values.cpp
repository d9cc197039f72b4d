#include "plan/values.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/bounded_json.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "plan/changes/fingerprint.h"

namespace vprov::plan {
namespace {

bool is_json(const Reference& reference) {
  return reference.file.ends_with(".json");
}

}  // namespace

Json parse_output(const Reference& reference, const std::string& machine, const std::string& bytes) {
  if (!is_json(reference)) return bytes;
  try {
    return parse_json_output(bytes);
  } catch (const Error& fault) {
    throw Error(reference.where,
                fmt::format("the output '{}' of the stage '{}' on '{}' {}", reference.file, reference.stage,
                            machine, fault.what()),
                fmt::format("See it with: vprov output {}",
                            shell_join({reference.stage, reference.file, "--from", machine})));
  }
}

const Value& Values::unread(std::size_t index) {
  const auto& reference = step_order_.project().references[index];
  return reference.derived ? of(index) : source_of(reference);
}

const Value& Values::of(std::size_t index) {
  const auto& reference = step_order_.project().references[index];
  auto& source = source_of(reference);
  if (source.large_text && source.json.is_null()) source.json = source.large_text->str();
  if (!reference.derived) return source;
  auto& derived = caches_[reference.stage].derived;
  if (const auto found = derived.find(index); found != derived.end()) return found->second;

  const auto stages = inputs_.derive(index, source.json);
  Value value{.json = stages.back(), .digest = digest_of(stages.back())};
  if (!source.secrets.empty()) std::ranges::transform(stages, std::back_inserter(value.secrets), text_of);
  return derived.emplace(index, std::move(value)).first->second;
}

const std::string& Values::last_runs(const Stage& stage) {
  auto& digest = caches_[stage.name].last_runs;
  if (!digest.empty()) return digest;
  std::string runs;
  for (const auto machine : step_order_.members(stage)) {
    for (const auto position : step_order_.positions(machine, stage)) {
      if (!step_order_.at({machine, position}).step->is_wait())
        runs += all_records_[machine].record(position).success;
    }
  }
  return digest = hex_digest(runs);
}

void Values::forget(const Stage& stage) {
  caches_.erase(stage.name);
}

void Values::forget_addresses() {
  caches_.erase("");
  known_selections_.clear();
}

void Values::mark_unknown(StepId writer) {
  const auto& step = *step_order_.at(writer).step;
  if (!step.writes_outputs()) return;
  unknown_.emplace(step.stage, "");
  unknown_.emplace(step.stage, step_order_.name(writer.machine));
}

bool Values::is_known(std::size_t index) {
  const auto& reference = step_order_.project().references[index];
  if (reference.reads_outputs()) return !unknown_.contains({reference.stage, reference.machine});
  const auto has_address = [&](const std::string& machine) { return !inputs_.address(machine).empty(); };
  if (reference.kind == Reference::Kind::address) return has_address(reference.machine);
  const auto [entry, fresh] = known_selections_.try_emplace(reference.selection);
  if (fresh) {
    entry->second = std::ranges::all_of(step_order_.project().selections[reference.selection], has_address);
  }
  return entry->second;
}

Value& Values::source_of(const Reference& reference) {
  auto& sources = caches_[reference.stage].sources;
  const SourceKey key{reference.kind, reference.file, reference.machine, reference.selection};
  if (const auto found = sources.find(key); found != sources.end()) return found->second;
  auto value = reference.reads_outputs() ? read_outputs(reference) : read_addresses(reference);
  if (!value.large_text) value.digest = digest_of(value.json);
  return sources.emplace(key, std::move(value)).first->second;
}

Value Values::read_addresses(const Reference& reference) {
  const auto address = [&](const std::string& machine) {
    auto found = inputs_.address(machine);
    if (found.empty()) {
      throw Error(reference.where, fmt::format("the machine '{}' has no address yet", machine),
                  "Run 'vprov up'.");
    }
    return found;
  };
  if (reference.kind == Reference::Kind::address) return {address(reference.machine)};
  Value value{Json::object()};
  for (const auto& machine : step_order_.project().selections[reference.selection]) {
    append(value.json, machine, address(machine));
  }
  return value;
}

Value Values::read_outputs(const Reference& reference) {
  const auto& names = step_order_.names();
  const auto machines = reference.machine.empty() ? step_order_.members(*names.find_stage(reference.stage))
                                                  : std::vector{names.machine(reference.machine)};
  const bool single = reference.kind == Reference::Kind::output;
  std::vector<std::pair<MachineIndex, OutputWriter>> found;
  auto strongest = Claim::none;
  for (const auto machine : machines) {
    const auto writer = writer_of(reference, machine);
    if (writer.record != nullptr) found.emplace_back(machine, writer);
    strongest = std::max(strongest, writer.claim);
  }

  Value value{Json::object()};
  std::vector<std::string> writers;
  for (const auto& [machine, writer] : found) {
    if (single && writer.claim != strongest) continue;
    writers.push_back(step_order_.name(machine));
    const bool may_stay_unread = single && !writer.record->sensitive && !is_json(reference);
    auto content = inputs_.blob(writer.record->outputs.at(reference.file), [&](const Content& text) {
      if (may_stay_unread && text.is_large()) value.digest = digest_of_large_text(text);
    });
    if (may_stay_unread && content.is_large()) {
      value.large_text = std::move(content);
      append(value.json, writers.back(), nullptr);
      continue;
    }
    const auto bytes = content.str();
    append(value.json, writers.back(), parse_output(reference, writers.back(), bytes));
    if (writer.record->sensitive) value.secrets.push_back(bytes);
  }
  if (writers.empty() && (single || !machines.empty())) {
    throw Error(
        reference.where,
        fmt::format("nobody wrote the output '{}' in the stage '{}'{}", reference.file, reference.stage,
                    reference.machine.empty() ? "" : fmt::format(" on '{}'", reference.machine)),
        fmt::format("Have a step of that stage write \"$VPROV_OUT/{}\", and run 'vprov sync'.",
                    reference.file));
  }
  if (single && writers.size() > 1) {
    throw Error(reference.where,
                fmt::format("several machines wrote the output '{}' in the stage '{}': {}", reference.file,
                            reference.stage, join(writers)),
                "Choose one with from:, or read them all with config.outputs.");
  }
  if (single) value.json = Json(std::move(value.json.front()));
  return value;
}

// In a closed stage, a step that has since left the file still counts.
OutputWriter Values::writer_of(const Reference& reference, MachineIndex machine) const {
  const auto& records = all_records_[machine];
  OutputWriter writer;
  for (const auto position :
       step_order_.positions(machine, *step_order_.names().find_stage(reference.stage))) {
    writer.offer(reference.file, records.record(position));
  }
  for (const auto& orphan : records.orphans()) {
    if (orphan.closed && orphan.stage == reference.stage) writer.offer(reference.file, orphan);
  }
  return writer;
}

}  // namespace vprov::plan
