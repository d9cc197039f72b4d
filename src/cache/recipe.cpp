#include "cache/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/formats/digest.h"
#include "base/text.h"
#include "plan/changes/fingerprint.h"

namespace vprov::cache {
namespace {

// Raise it when vprov, a provider or a built-in provisioner begins to leave other files in an image.
constexpr int set_up_version = 1;

void drop_settings(Settings& settings, const std::set<std::string>& names) {
  std::erase_if(settings.values, [&](const Setting& setting) { return names.contains(setting.name); });
}

MachineSpec scratch_spec_for(MachineSpec spec) {
  spec.name = "vprov-scratch";
  spec.scratch = true;
  spec.networks.clear();
  spec.folders.clear();
  spec.etc_hosts = {};
  drop_settings(spec.vm, {"hostname"});
  drop_settings(spec.ssh,
                {"host", "port", "forward_agent", "forward_env", "forward_x11", "insert_key", "peer_keys"});
  // The image goes on trusting the box's key, which each machine then replaces.
  spec.ssh.values.push_back({"insert_key", false});
  return spec;
}

Json felt_ssh_settings(const Settings& ssh) {
  auto felt = Json::object();
  for (const auto* name : {"username", "shell", "sudo_command", "pty"}) {
    if (const auto* setting = ssh.find(name)) felt[name] = setting->value;
  }
  return felt;
}

// The parts of the Nth step are called "N:PART".
std::string part_in_words(const std::string& part) {
  const auto colon = part.find(':');
  if (colon == std::string::npos) return part;
  return fmt::format("{} of step {}", plan::name_of_part(part.substr(colon + 1)), part.substr(0, colon));
}

std::vector<std::string> differences(const Fingerprint& before, const Fingerprint& now) {
  std::set<std::string> parts;
  for (const auto& [one, other] : {std::pair{&before, &now}, {&now, &before}}) {
    for (const auto& [part, digest] : *one) {
      if (!other->contains(part) || other->at(part) != digest) parts.insert(part_in_words(part));
    }
  }
  return {parts.begin(), parts.end()};
}

}  // namespace

std::vector<Layer> layers_of(const plan::StepOrder& step_order, plan::MachineIndex machine,
                             const StageImages& images, bool with_stages) {
  const auto scratch = scratch_spec_for(step_order.machine(machine).spec);
  std::vector<Layer> layers;
  if (auto own = images.set_up_layer(scratch)) {
    auto step = Step::shell({{"inline", own->script}}, scratch.where);
    step.name = own->name;
    layers.push_back({own->name, scratch.where, std::move(own->scratch), {}, std::move(step)});
  }
  if (!with_stages) return layers;
  for (auto& [stage, steps] : plan::cached_stages_of(step_order, machine)) {
    layers.push_back({stage->name, stage->where, scratch, std::move(steps)});
  }
  return layers;
}

void work_out_key(Recipe& recipe, const std::vector<Fingerprint>& fingerprints, const ImageBase& base,
                  const Entry* parent, const StageImages& images) {
  const auto& scratch = recipe.layer.scratch;
  auto folders = Json::array();
  for (const auto& folder : recipe.folders) {
    folders.push_back(folder.guest);
    // The steps' fingerprints have the content of each source, but do not say which one goes here.
    for (const auto& [name, source] : folder.files) {
      folders.push_back(Json::array({name.string(), source.lexically_relative(recipe.root).string()}));
    }
  }
  recipe.parts = {
      {"the base", base.digest},
      {"the architecture", base.architecture},
      {"the provider", scratch.provider},
      {"vprov's own set-up", std::to_string(set_up_version)},
      {"the stage before it", parent != nullptr ? parent->key : ""},
      {"the machine's settings",
       plan::digest_of(Json::array({images.felt_settings(scratch), felt_ssh_settings(scratch.ssh)}))},
      {"the synced folders", plan::digest_of(folders)}};
  for (std::size_t index = 0; index < recipe.steps.size(); ++index) {
    const auto& step = recipe.steps[index].step;
    auto parts = index < fingerprints.size() ? fingerprints[index] : Fingerprint{};
    parts["type"] = step.type;
    // A fingerprint has only the address of a script that is downloaded.
    if (const auto* script = step.as<Script>(); script != nullptr && script->text) {
      parts["script"] = hex_digest(*script->text);
    }
    // A fingerprint leaves the project's path out, but these reach the guest as they are written.
    for (const auto* option : {"args", "destination", "upload_path"}) {
      const auto value = step.options.value(option, Json());
      if (value.is_string()) parts[option] = plan::digest_of(value);
    }
    if (const auto* call = step.as<RubyCall>()) parts["plugin"] = call->code;
    for (const auto& [part, digest] : parts) recipe.parts[fmt::format("{}:{}", index + 1, part)] = digest;
  }
  recipe.key = plan::digest_of(recipe.parts);
}

std::string reason_for_miss(const Recipe& recipe, const std::vector<Entry>& entries) {
  std::optional<std::vector<std::string>> nearest;
  for (const auto& entry : entries) {
    if (!entry.whole || entry.stage != recipe.layer.name) continue;
    auto changed = differences(entry.parts, recipe.parts);
    if (!nearest || changed.size() < nearest->size()) nearest = std::move(changed);
  }
  if (!nearest) return "not built yet";
  if (nearest->empty()) return "its image is gone from this engine, or was built on an older one";
  return join(*nearest) + " changed";
}

}  // namespace vprov::cache
