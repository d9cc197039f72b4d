#include "engine/storage/attributes.h"

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"
#include "engine/storage/tar.h"

namespace vprov::docker {
namespace {

// The engine follows links in the path of a mount, as from /var/run to /run.
fs::path without_links(Engine& engine, const Container& container, const fs::path& path) {
  fs::path real = "/";
  for (const auto& part : path.relative_path()) {
    if (part.empty()) continue;
    real /= part;
    const auto link = text_at(engine.stat(container.id, real), "/linkTarget");
    if (!link.empty()) real = link;
  }
  return real;
}

}  // namespace

void restore_volume_attributes(Copier& copier, const fs::path& archive, Task& task) {
  if (!fs::exists(archive) || fs::is_empty(archive)) return;
  const auto part = archive.string() + ".part";
  if (filter_tar(archive, part,
                 [](const fs::path& path) { return way_down(Copier::volume_folder, path).has_value(); })) {
    copier.upload_volumes(part, task);
  }
  fs::remove(part);
}

void restore_attributes(Engine& engine, const Container& container, const Volumes& anonymous,
                        const fs::path& archive, Task& task) {
  if (fs::is_empty(archive)) return;
  std::vector<fs::path> barred{Copier::volume_folder};
  const auto details = engine.inspect(container.path() + "/json");
  for (const auto& mount : member(details, "/Mounts")) {
    const auto path = text_at(mount, "/Destination");
    if (!anonymous.contains(path) || member(mount, "/RW") == false) {
      barred.push_back(without_links(engine, container, path));
    }
  }
  const auto part = archive.string() + ".part";
  const bool any = filter_tar(archive, part, [&](const fs::path& path) {
    return std::ranges::none_of(barred,
                                [&](const fs::path& folder) { return way_down(folder, path).has_value(); });
  });
  if (any && member(details, "/HostConfig/ReadonlyRootfs") == true) {
    task.warn("with --read-only, Docker cannot give its files their ACLs and extended attributes back");
  } else if (any) {
    engine.require(
        "restore the container's ACLs and extended attributes",
        {.method = "PUT", .path = container.path() + "/archive?path=/", .stop = task.stop(), .upload = part});
  }
  fs::remove(part);
}

std::string layer_of(const Instance& machine, const Json& details) {
  const bool noted = member(machine.notes, "/layer/container") == member(details, "/Id");
  return noted ? text_at(machine.notes, "/layer/folder") : text_at(details, "/GraphDriver/Data/UpperDir");
}

void note_layer(Instance& machine, const Json& details, Guest& guest, Task& task) {
  if (!layer_of(machine, details).empty()) return;
  constexpr const char* script = R"(while read -r _ _ _ _ point rest; do
  case $point:$rest in /:*upperdir=*) rest=${rest#*upperdir=}; printf %b "${rest%%,*}"; exit ;; esac
done </proc/self/mountinfo)";
  machine.notes["layer"] = {{"container", details.at("Id")},
                            {"folder", guest.require("read its mounts", script, As::root, {}, task.stop())}};
}

}  // namespace vprov::docker
