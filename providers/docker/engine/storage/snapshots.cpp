#include "engine/storage/snapshots.h"

#include <fmt/core.h>

#include "base/text.h"
#include "config/names.h"
#include "config/remote_request.h"
#include "engine/api/pending_creations.h"
#include "engine/storage/attributes.h"

namespace vprov::docker {
namespace {

Extras saved_extras(const Instance& machine, const std::string& id) {
  return Extras(archive_folder(machine) / id);
}

fs::path archive_file(const Instance& machine, const std::string& id) {
  return archive_folder(machine) / (id + ".tar");
}

void report_unsaved_mounts(const Container& container, const std::map<std::string, std::string>& saved,
                           Task& task) {
  std::set<std::string> paths;
  for (const auto& mount : member(container.listing, "/Mounts")) {
    const auto path = text_at(mount, "/Destination");
    if (!saved.contains(path) && path != copies_folder && text_at(mount, "/Type") != "tmpfs")
      paths.insert(path);
  }
  if (!paths.empty()) {
    task.say("leaving out its synced folders and named volumes: " + join({paths.begin(), paths.end()}));
  }
}

}  // namespace

std::string ContainerSnapshots::image_name(const Instance& machine, const std::string& id) const {
  return snapshot_repository(owner_, machine) + ":" + id;
}

Volumes ContainerSnapshots::staged_volumes(const Instance& machine, const SavedDisks& saved,
                                           const std::string& id) const {
  Volumes volumes;
  for (const std::string path : saved.notes.at("volumes")) {
    volumes.emplace(path, fmt::format("{}-{}-{}", snapshot_repository(owner_, machine), id, volumes.size()));
  }
  return volumes;
}

void ContainerSnapshots::freeze(const Instance& machine) {
  containers_.pause(containers_.get(machine.spec.name));
}

// The engine's list can lag behind a pause that is under way; a look at the container itself waits for it.
void ContainerSnapshots::thaw(const Instance& machine) {
  const auto container = containers_.find(machine.spec.name);
  if (container && member(engine_.inspect(container->path() + "/json"), "/State/Paused") == true) {
    engine_.require("unpause the container", {"POST", container->path() + "/unpause"});
  }
}

Json ContainerSnapshots::save(const Instance& machine, const std::string& id, Task& task) {
  make_private_folder(archive_folder(machine));
  const auto container = factory_.finish(machine, task);
  const auto volumes = containers_.anonymous_volumes(container);
  report_unsaved_mounts(container, volumes, task);
  images_.commit_as(image_name(machine, id), container.id, task);
  Copier copier(engine_, owner_, machine, image_name(machine, id), volumes, &container);
  if (!volumes.empty()) copier.download_volumes(archive_file(machine, id), task);
  copier.download_extras(saved_extras(machine, id), task);

  auto paths = Json::array();
  for (const auto& [path, name] : volumes) paths.push_back(path);
  return {{"defaults", container.origin.defaults}, {"volumes", paths}};
}

void ContainerSnapshots::prepare_restore(const Instance& machine, const SavedDisks& saved,
                                         const std::string& id, Task& task) {
  const auto image = images_.get(image_name(machine, saved.id));
  factory_.check(read_container_spec(machine.spec, owner_.root));
  const auto volumes = staged_volumes(machine, saved, id);
  if (volumes.empty()) return;
  Copier copier(engine_, owner_, machine, image.name, volumes);
  copier.upload_volumes(archive_file(machine, saved.id), task);
  restore_volume_attributes(copier, saved_extras(machine, saved.id).attributes, task);
}

void ContainerSnapshots::adopt(Instance& machine, const SavedDisks& saved, const std::string& id,
                               Task& task) {
  await_creations(engine_, owner_, task);
  Copier::remove_all(engine_, owner_, machine);
  auto container_spec = read_container_spec(machine.spec, owner_.root);
  container_spec.body["Labels"][label::disks] = id;
  // A machine with links looks at other containers, which must hold still meanwhile.
  std::shared_lock with_others(replacing_, std::defer_lock);
  std::unique_lock alone(replacing_, std::defer_lock);
  container_spec.links.empty() ? with_others.lock() : alone.lock();
  if (!has_adopted(machine, id)) {
    factory_.restore(machine, container_spec, images_.get(image_name(machine, saved.id)),
                     saved.notes.at("defaults"), staged_volumes(machine, saved, id),
                     saved_extras(machine, saved.id), task);
  }
  containers_.remove_unused_volumes(containers_.remove_older(machine.spec.name));
}

bool ContainerSnapshots::has_adopted(const Instance& machine, const std::string& id) {
  const auto container = containers_.find(machine.spec.name);
  return container && label_of(container->listing, label::disks) == id;
}

void ContainerSnapshots::prune(const Instance& machine, const std::set<std::string>& kept, Task& task) {
  if (!Copier::may_exist(machine)) return;
  await_creations(engine_, owner_, task);
  Copier::remove_all(engine_, owner_, machine);
  remove_copies(machine, kept);
  if (containers_.find(machine.spec.name)) {
    containers_.remove_unused_volumes(containers_.remove_older(machine.spec.name),
                                      snapshot_repository(owner_, machine));
  }
}

void ContainerSnapshots::remove_copies(const Instance& machine, const std::set<std::string>& kept) {
  if (!fs::exists(archive_folder(machine))) return;
  exports_.clean_up(machine);
  const auto prefix = image_name(machine, "");
  for (const auto& tag : images_.tags_in(snapshot_repository(owner_, machine))) {
    if (!kept.contains(tag.substr(prefix.size()))) images_.untag(tag);
  }
  for (const auto& archive : fs::directory_iterator(archive_folder(machine))) {
    if (!kept.contains(archive.path().stem())) fs::remove(archive);
  }
}

}  // namespace vprov::docker
