#include "plan/changes/fingerprint.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "model/script_rules.h"

namespace vprov::plan {
namespace {

std::string digest_with_values(const Json& option, Values& values) {
  if (!std::ranges::all_of(references_in(option), [&](auto index) { return values.is_known(index); })) {
    return std::string(unknown_part);
  }
  try {
    return digest_of(
        replace_references(option, [&](std::size_t index) -> Json { return values.unread(index).digest; }));
  } catch (const Error&) {
    return "unreadable";  // The step counts as changed, and reports the error when it runs.
  }
}

void add_watch(const Watch& watch, const NameIndex& names, Values& values, PlanInputs& inputs,
               Fingerprint& parts) {
  for (const auto& pattern : watch.paths) parts[watched_path_part(pattern)] = inputs.glob_digest(pattern);
  for (const auto& stage : watch.stages) {
    parts[watched_stage_part(stage.name)] = values.last_runs(names.stage(stage));
  }
}

}  // namespace

Fingerprint fingerprint_of(const OrderedStep& ordered, const Project& project, const NameIndex& names,
                           Values& values, PlanInputs& inputs) {
  const auto& step = *ordered.step;
  Fingerprint parts;
  auto options = portable_options(step, project);
  if (options.erase("inline") + options.erase("path") > 0) parts["script"] = inputs.script_digest(step);
  if (const auto* upload = step.as<Upload>()) parts[uploaded_files_part] = inputs.tree_digest(upload->source);
  for (const auto* map : {"env", "inputs", "settings"}) {
    if (!options.contains(map) || !options[map].is_object() || reference_in(options[map])) continue;
    for (const auto& item : options[map].items()) {
      parts[fmt::format("{}:{}", map, item.key())] = digest_with_values(item.value(), values);
    }
    options.erase(map);
  }
  if (options.contains("args")) parts["args"] = digest_with_values(options["args"], values);
  options.erase("args");
  parts["options"] = digest_with_values(options, values);

  add_watch(step.watch, names, values, inputs, parts);
  if (ordered.staged()) add_watch(ordered.stage->watch, names, values, inputs, parts);
  return parts;
}

std::vector<std::string> changed_globs(const Fingerprint& before, const Fingerprint& now) {
  std::vector<std::string> globs;
  for (const auto& [part, digest] : now) {
    const bool is_same = before.contains(part) && before.at(part) == digest;
    const bool is_glob = part.starts_with(watched_path_part("")) && !part.starts_with(watched_stage_part(""));
    if (is_glob && !is_same) globs.push_back(name_of_part(part));
  }
  return globs;
}

std::string download_key(const Step& step) {
  const auto* script = step.as<Script>();
  if (script == nullptr || !is_script_url(script->path.value_or("")) || !script->checksums.empty()) return {};
  return script->path.value_or("") + (script->binary ? " binary" : "");
}

std::string name_of_part(const std::string& part) {
  return part.substr(part.find(':') + 1);
}

Json portable_options(const Step& step, const Project& project) {
  // Sorted, so that the order in which options are written does not count.
  std::map<std::string, Json> options = step.options;
  for (const auto* only_how : {"timeout", "interval", "sensitive", "keep_color"}) {
    options.erase(only_how);
  }
  const auto root = project.root.string() + "/";
  for (auto& [name, value] : options) {
    if (name != "inline" && value.is_string() && value.get_ref<const std::string&>().starts_with(root)) {
      value = value.get<std::string>().substr(root.size());
    }
  }
  return options;
}

Json replace_references(const Json& value, const std::function<Json(std::size_t)>& replacement) {
  if (const auto index = reference_in(value)) return replacement(*index);
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& item : value.items()) {
    auto replaced = replace_references(item.value(), replacement);
    value.is_array() ? result.push_back(std::move(replaced))
                     : append(result, item.key(), std::move(replaced));
  }
  return result;
}

std::string digest_of(const Json& value) {
  std::string bytes;  // CBOR, because JSON text cannot hold every string.
  Json::to_cbor(value, bytes);
  return hex_digest(bytes).substr(0, 32);
}

std::string digest_of_large_text(const Content& text) {
  // CBOR spells a text's length as it does a number, under another major type.
  std::string head;
  Json::to_cbor(text.size(), head);
  head.front() |= 0x60;
  return text.digest(head).substr(0, 32);
}

}  // namespace vprov::plan
