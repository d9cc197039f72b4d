#include "ops/box_images.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "base/workers.h"
#include "box/names/container_image.h"
#include "sdk/diagnostics.h"
#include "sdk/modules.h"

namespace vprov::ops {
namespace {

// What else is wrong with the machine or its provider is for `validate` to report.
bool runs_box_as_image(Cluster& cluster, const MachineSpec& spec) {
  bool does = false;
  if (spec.vm.find("box") == nullptr) return does;
  problems_of([&] { does = cluster.provider(spec.provider).traits(spec).box_as_image; });
  return does;
}

// Reads the tables once for each box.
class ImageChoices {
 public:
  const box::ContainerImage& of(const Settings& vm) {
    const auto key = vm.text("box") + "\n" + vm.text("box_version");
    if (const auto known = images_.find(key); known != images_.end()) return known->second;
    try {
      const box::Wanted wanted{.versions = box::Constraint::parse(vm.text("box_version"))};
      return images_[key] = box::ContainerImage::of(vm.text("box"), wanted);
    } catch (const Error& error) {
      throw Error(vm.where_is("box"), error.problems().front().what, error.problems().front().hint);
    }
  }

 private:
  std::map<std::string, box::ContainerImage> images_;
};

bool can_run(Cluster& cluster, const std::string& provider, const std::vector<const MachineSpec*>& machines) {
  bool can = false;
  problems_of([&] { can = is_sound(cluster.provider(provider).diagnose(machines)); });
  return can;
}

// Only such a machine can hold something that the user would lose with it.
bool has_booted(const MachineState* machine) {
  return machine->exists() && (machine->phase == MachineState::Phase::ready || !machine->hosts.empty());
}

}  // namespace

void choose_images(Project& project, Cluster& cluster) {
  ImageChoices choices;
  for (auto& machine : project.machines) {
    auto& spec = machine.spec;
    if (!runs_box_as_image(cluster, spec)) continue;
    const auto add = [&](const char* name, const Json& value) {
      spec.vm.values.push_back({name, value, spec.vm.where_is("box")});
    };
    // A machine keeps its image when the tables change.
    const auto* made = cluster.registry().exists(spec.name)
                           ? &cluster.registry().find(spec.name)->instance.spec.vm
                           : nullptr;
    project.findings.attempt([&] {
      if (made != nullptr && made->find("box_image") != nullptr && made->text("box") == spec.vm.text("box")) {
        add("box_image", made->text("box_image"));
        add("box_image_is_local", made->flag("box_image_is_local"));
      } else {
        const auto& image = choices.of(spec.vm);
        add("box_image", image.name);
        add("box_image_is_local", image.must_be_present);
      }
    });
  }
}

void approve_images(Session& session, const std::vector<const MachineSpec*>& machines) {
  ImageChoices choices;
  std::set<const box::ContainerImage*> approved;
  for (const auto* spec : machines) {
    if (spec->vm.find("box_image") == nullptr) continue;
    const auto box = spec->vm.text("box");
    const auto& image = choices.of(spec->vm);
    if (!approved.insert(&image).second) continue;
    const auto choice = fmt::format("{}, {}", image.name, image.description);
    const auto offer = fmt::format("{}, could take its place, but {}", choice, image.doubt);
    if (!image.doubt.empty() && !session.frontend().confirm_if_possible(fmt::format(
                                    "A container cannot run the box '{}'; {}. Use the image?", box, offer))) {
      throw Error(spec->vm.where_is("box"),
                  fmt::format("a container cannot run the box '{}'; {}", box, offer),
                  "To use the image, run:\n    " + shell_join({"vprov", "box", "image", box, image.name}));
    }
    session.cluster().task().say(fmt::format("The box '{}' runs as a container of {}.", box, choice));
  }
}

std::optional<Problem> advise_containers(Session& session) {
  const Project* project = nullptr;
  problems_of([&] { project = &session.project(); });
  if (project == nullptr || project->machines.empty() ||
      std::ranges::any_of(session.registry().all(), has_booted))
    return std::nullopt;
  auto& cluster = session.cluster();
  const auto& first = project->machines.front().spec;
  if (first.vm.find("box") == nullptr || runs_box_as_image(cluster, first)) return std::nullopt;

  std::vector<const MachineSpec*> machines;
  for (const auto& machine : project->machines) {
    if (machine.spec.provider == first.provider) machines.push_back(&machine.spec);
  }
  for (const auto& other : installed_providers()) {
    const MachineSpec bare{.name = first.name, .provider = other, .vm = first.vm};
    if (other == first.provider || !runs_box_as_image(cluster, bare)) continue;
    if (can_run(cluster, first.provider, machines) || !can_run(cluster, other, {})) break;
    return Problem{fmt::format("this host cannot run the machines as VMs now, but {} works", other),
                   {},
                   fmt::format("To run them as containers: {}vprov up --provider {}",
                               session.registry().existing().empty() ? "" : "vprov destroy && ", other)};
  }
  return std::nullopt;
}

}  // namespace vprov::ops
