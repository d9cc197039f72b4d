#include "cache/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/environment.h"
#include "base/masking/masker.h"
#include "base/workers.h"
#include "cache/recipe.h"
#include "cache/secret_search.h"

namespace vprov::cache {
namespace {

bool any_text(const Json& value, const std::function<bool(const std::string&)>& test) {
  if (!value.is_structured()) return !value.is_null() && test(text_of(value));
  return !reference_in(value) &&
         std::any_of(value.begin(), value.end(), [&](const Json& item) { return any_text(item, test); });
}

bool mentions(const Json& value, const std::string& word) {
  return any_text(value, [&](const std::string& text) { return text.find(word) != std::string::npos; });
}

void check_script(Step step, const Stage& stage, const HostFiles& files, SecretSearch& search,
                  Findings& findings) {
  auto& content = step.options;
  // One that cannot be read is reported elsewhere.
  problems_of([&] {
    if (step.as<Script>() != nullptr) content["inline"] = files.script(step);
  });
  const auto has_password = [](const std::string& text) { return mask_url_passwords(text) != text; };
  if (step.stage.empty() && any_text(content, has_password)) {
    findings.error(
        {fmt::format("the password in these settings would stay in the image of the stage '{}'", stage.name),
         step.where, "Use a proxy that needs none, or remove cache:."});
  }
  findings.attempt([&] { search.check_step(step, stage.name); });
  for (const std::string variable : {"VPROV_MACHINE", "VPROV_STAGE"}) {
    if (!mentions(content, variable)) continue;
    findings.notice(
        {fmt::format("${} has only a placeholder value in the cached stage '{}'", variable, stage.name),
         step.where, "Many machines share its image. Read the variable in a later stage."});
  }
}

}  // namespace

void check_scripts(const plan::StepOrder& step_order, Findings& findings) {
  const auto& project = step_order.project();
  const HostFiles files(project.root);
  // Every command comes this way. Larger files are searched when an image is needed.
  SecretSearch search(project, Content::most_in_memory);
  std::set<std::string> seen;
  const auto check_once = [&](const Watch& watch, const Stage& stage, const Location& where) {
    if (watch.paths.empty() || !seen.insert(where.str() + to_text(watch.paths)).second) return;
    findings.attempt([&] { search.check_watched(watch.paths, files, stage.name, where); });
  };
  for (plan::MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) {
    for (const auto& [stage, steps] : plan::cached_stages_of(step_order, machine)) {
      check_once(stage->watch, *stage, stage->where);
      for (const auto id : steps) {
        const auto& step = *step_order.at(id).step;
        check_once(step.watch, *stage, step.where);
        if (!seen.insert(step.where.str() + to_text(step.options)).second) continue;
        check_script(step, *stage, files, search, findings);
      }
    }
  }
}

void check_provider(const plan::StepOrder& step_order, plan::MachineIndex machine, Provider& provider,
                    Findings& findings) {
  const auto stages = plan::cached_stages_of(step_order, machine);
  if (stages.empty()) return;
  const auto& stage = *stages.front().stage;
  const auto& spec = step_order.machine(machine).spec;
  const auto* images = provider.stage_images();
  if (images == nullptr) {
    return findings.notice({fmt::format("cache: has no effect on {}, so the stage '{}' runs on each machine",
                                        spec.provider, stage.name),
                            stage.where});
  }
  const auto& project = step_order.project();
  if (project.sensitive.empty()) return;
  SecretSearch search(project);
  for (const auto& call : spec.vm.calls) {
    if (call.name != "cloud_init" || !call.keywords.contains("path")) continue;
    const auto file = expand_path(text_of(call.keywords.at("path")), project.root);
    findings.attempt([&] { search.check_files(file, stage.name, call.where); });
  }
  if (search.is_in(images->felt_settings(layers_of(step_order, machine, *images, true).back().scratch))) {
    findings.error({fmt::format("these settings hold a secret of config.vagrant.sensitive, which the cached "
                                "stage '{}' could read into its image",
                                stage.name),
                    spec.settings_for(spec.provider).where,
                    "Give the secret to a step of a later stage, or remove cache:."});
  }
}

}  // namespace vprov::cache
