#include "steps/resolve.h"

#include <algorithm>

#include "model/script_rules.h"
#include "plan/changes/fingerprint.h"
#include "script/shell_command.h"

namespace vprov {

ResolvedStep resolve_step(const Step& step, const Project& project, plan::Values& values,
                          const HostFiles& files, Files* large_inputs) {
  ResolvedStep resolved{step};
  const auto note_read = [&](std::size_t index) {
    const auto& stage = project.references[index].stage;
    if (!stage.empty() && std::ranges::count(resolved.reads, stage) == 0) resolved.reads.push_back(stage);
  };
  if (large_inputs != nullptr && !step.sensitive && step.options.contains("inputs")) {
    for (const auto& input : step.options["inputs"].items()) {
      const auto index = reference_in(input.value());
      if (!index || !values.unread(*index).large_text) continue;
      large_inputs->emplace(input.key(), *values.unread(*index).large_text);
      resolved.step.options["inputs"].erase(input.key());
      note_read(*index);
    }
  }
  const auto fill_in = [&](const Json& value) {
    return plan::replace_references(value, [&](std::size_t index) {
      const auto& found = values.of(index);
      std::ranges::copy(found.secrets, std::back_inserter(resolved.secrets));
      note_read(index);
      return found.json;
    });
  };
  for (const auto& option : resolved.step.options.items()) {
    const bool for_shell = option.key() == "env" || option.key() == "args";
    if (!for_shell || !option.value().is_structured() || reference_in(option.value())) {
      option.value() = fill_in(option.value());
      continue;
    }
    for (auto& entry : option.value()) {
      const bool literal = references_in(entry).empty();
      entry = fill_in(entry);
      if (step.sensitive) resolved.secrets.push_back(text_of(entry));
      if (!literal) entry = as_referenced(entry);
    }
  }
  for (std::size_t index = 0; step.sensitive && index < project.references.size(); ++index) {
    const auto& reference = project.references[index];
    if (reference.derived && reference.reads_outputs() && reference.stage == step.stage)
      resolved.takers[index] = reference;
  }
  auto* script = std::get_if<Script>(&resolved.step.action);
  if (script != nullptr && (script->text || (script->path && !is_script_url(*script->path))))
    script->text = files.script(step);
  return resolved;
}

}  // namespace vprov
