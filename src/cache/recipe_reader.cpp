#include "cache/recipe_reader.h"

#include "model/script_rules.h"
#include "plan/changes/fingerprint.h"
#include "steps/resolve.h"
#include "steps/script_step.h"

namespace vprov::cache {

std::vector<Fingerprint> RecipeReader::fingerprints(const Layer& layer, plan::Values& values,
                                                    plan::PlanInputs& inputs) const {
  std::vector<Fingerprint> all;
  all.reserve(layer.steps.size());
  for (const auto id : layer.steps) {
    all.push_back(
        plan::fingerprint_of(step_order_.at(id), step_order_.project(), step_order_.names(), values, inputs));
  }
  return all;
}

Recipe RecipeReader::read(const Layer& layer, plan::Values& values, const HostFiles& files) const {
  Recipe recipe{layer, step_order_.project().root};
  if (layer.set_up) recipe.steps.push_back({*layer.set_up});
  for (const auto id : layer.steps) {
    const auto& ordered = step_order_.at(id);
    auto& resolved =
        recipe.steps.emplace_back(resolve_step(*ordered.step, step_order_.project(), values, files));
    if (!resolved.secrets.empty()) {
      throw Error(ordered.step->where, "this cached step reads the output of a step that was sensitive",
                  "Move it to a later stage without cache:.");
    }
    ordered.apply_stage_options(resolved.step);
  }
  return recipe;
}

void RecipeReader::complete(Recipe& recipe, const HostFiles& files) {
  for (auto& resolved : recipe.steps) {
    auto* script = std::get_if<Script>(&resolved.step.action);
    if (script != nullptr && is_script_url(script->path.value_or("")))
      script->text = downloaded(resolved.step);
  }
  if (recipe.layer.steps.empty()) return;

  const auto last = recipe.layer.steps.back();
  const auto& spec = step_order_.machine(last.machine).spec;
  auto patterns = step_order_.at(last).stage->watch.paths;
  for (const auto& resolved : recipe.steps) {
    secrets_.check_step(resolved.step, recipe.layer.name);
    patterns.insert(patterns.end(), resolved.step.watch.paths.begin(), resolved.step.watch.paths.end());
  }
  secrets_.check_watched(patterns, files, recipe.layer.name, recipe.layer.where);
  if (!cluster_.provider(spec.provider).traits(spec).synced_folders) return;
  recipe.folders = folder_copies(spec.folders, patterns, files);
}

std::string RecipeReader::downloaded(const Step& step) {
  const std::lock_guard lock(mutex_);
  const auto name = plan::digest_of(step.options);
  auto task = cluster_.task();
  if (!downloads_.contains(name)) downloads_[name] = download_script(step, cluster_.services(), task);
  return downloads_.at(name);
}

}  // namespace vprov::cache
