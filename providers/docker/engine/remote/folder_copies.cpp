#include "engine/remote/folder_copies.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/create_request.h"
#include "config/names.h"
#include "config/remote_request.h"
#include "embedded/remote/owners.sh.h"
#include "engine/api/pending_creations.h"
#include "engine/exec/guests.h"
#include "engine/storage/copier.h"
#include "sdk/ssh/ssh.h"

namespace vprov::docker {
namespace {

void require_source(const WorkstationMount& mount) {
  if (mount.create && !fs::exists(mount.source)) fs::create_directories(mount.source);
  if (fs::is_directory(mount.source) || fs::is_regular_file(mount.source)) return;
  throw Error(mount.where,
              fmt::format("{} cannot be copied to the remote engine: it {}", mount.source,
                          fs::exists(mount.source) ? "is neither a file nor a folder" : "does not exist"),
              "A path of the engine's host must be absolute, and outside the project.");
}

CopiedFolder copy_of(const WorkstationMount& mount) {
  CopiedFolder folder{.name = mount.target,
                      .host = mount.source,
                      .copy = fs::path(copies_folder) / copy_name(mount),
                      .read_only = mount.read_only};
  if (fs::is_regular_file(mount.source)) {
    const auto file = fs::canonical(mount.source);
    folder.name = fs::path(mount.target).parent_path();
    folder.host = file.parent_path();
    folder.only = file.filename();
  }
  return folder;
}

// A synced folder is for whoever runs the steps, and a volume for the container's command.
std::vector<std::string> owner_of(const WorkstationMount& mount, const Instance& machine,
                                  const ContainerSpec& container_spec, const Origin& origin) {
  auto names = split(container_spec.body.value("User", text_at(origin.defaults, "/User")), ':');
  if (mount.is_synced_folder && (container_spec.systemd || container_spec.has_ssh))
    names = {mount.owner.empty() ? ssh::user_name(machine.spec) : mount.owner, mount.group};
  names.resize(2);
  if (names[0].empty()) names[0] = "0";
  return names;
}

// UID:GID for each user and group in `names`. Nothing if the guest cannot keep a copy that goes both ways.
std::optional<std::vector<std::string>> look_up_owners(Guest* guest, const std::vector<std::string>& names,
                                                       Task& task) {
  if (guest == nullptr) return std::nullopt;
  const auto script = fmt::format("set -- {}\n{}", shell_join(names), embedded::owners_sh);
  const auto answer = guest->capture(script, As::root, {}, task.stop());
  return answer.status == 0 ? std::optional(split(answer.out, '\n')) : std::nullopt;
}

}  // namespace

std::string FolderCopies::volume_name(const Instance& machine) const {
  return fmt::format("vprov-{}-folders-{}", owner_.id, hex_digest(machine.spec.name).substr(0, 12));
}

void FolderCopies::add_to(Json& body, const Instance& machine, const ContainerSpec& container_spec,
                          const Origin& origin, Task& task) {
  const auto& mounts = container_spec.workstation_mounts;
  std::ranges::for_each(mounts, require_source);
  const auto name = volume_name(machine);
  const Json volume{{"Name", name}, {"Labels", containers_.labels_for(machine.spec.name)}};
  auto reply = send_creation(*engine_, owner_, {"POST", "/volumes/create", volume}, "/volumes/" + name);
  if (!reply.ok()) throw Error("cannot create a volume for its folders: " + reply.message());
  mount_copies(body, mounts, name, text_at(Json::parse(reply.body), "/Mountpoint"));

  const bool has_command = !container_spec.systemd && !only_idles(body);
  // In a read-only copy, the engine could not make the way to a further mount.
  const bool is_early = std::ranges::any_of(mounts, [&](const WorkstationMount& mount) {
    return has_command || !mount.is_synced_folder || mount.read_only;
  });
  body["Labels"][label::copies] = is_early ? "early" : "late";
  if (!is_early) return;
  // Already now, since the engine would make a folder in place of a file that is missing.
  sync_through_helper(machine, container_spec, origin, task);
  const std::scoped_lock lock(mutex_);
  just_filled_.insert(machine.spec.name);
}

bool FolderCopies::serves_a_command(const Container& container) {
  return has_copies_volume(container.listing) && label_of(container.listing, label::copies) == "early";
}

void FolderCopies::sync_before_start(const Instance& machine, const Container& container, Task& task) {
  std::unique_lock lock(mutex_);
  if (just_filled_.erase(machine.spec.name) > 0) return;
  lock.unlock();
  if (container.power != Power::stopped || !serves_a_command(container)) return;
  sync_through_helper(machine, read_container_spec(machine.spec, owner_.root), container.origin, task);
}

void FolderCopies::sync_stopped(const Instance& machine, const Container& container, Task& task) {
  if (!holds_copies(machine) || !has_copies_volume(container.listing)) return;
  const auto container_spec = read_container_spec(machine.spec, owner_.root);
  with_helper(machine, container_spec, container.origin.image_id, [&](const std::string& path, Guest* guest) {
    if (has_archived_folders(machine)) return fetch_archived_folders(archive_way(path, task), machine, task);
    if (!look_up_owners(guest, {}, task)) {
      return task.warn("its image cannot run sh and stat, so its last changes wait for its next start");
    }
    // By their records, so that a folder that has gone from this host does not hold up the others.
    sync_copied_folders(*guest, machine, SyncWhen::always, task);
  });
}

bool FolderCopies::fetch(const Instance& machine, Images& images, Task& task) {
  const auto volume = volume_name(machine);
  if (engine_->inspect("/volumes/" + volume).is_null()) return false;
  auto container_spec = read_container_spec(machine.spec, owner_.root);
  container_spec.source.pull = false;
  const auto container = containers_.find(machine.spec.name);
  const auto image = container ? container->origin.image_id : images.obtain(container_spec.source, task).id;
  const auto breaks = engine_->breaks();
  bool is_fetched = true;
  with_helper(machine, container_spec, image, [&](const std::string& path, Guest* guest) {
    if (has_archived_folders(machine)) return fetch_archived_folders(archive_way(path, task), machine, task);
    is_fetched = look_up_owners(guest, {}, task).has_value();
    if (is_fetched) fetch_copied_folders(*guest, machine, task);
  });
  engine_->require_no_break_since(breaks);
  if (is_fetched || container) return is_fetched;  // The container has got the tools since.
  throw Error(fmt::format("its image cannot run sh and stat to fetch its files from the volume {}", volume),
              "Copy them out with another image.");
}

void FolderCopies::sync_running(const Instance& machine, const Container& container, Guest& guest,
                                Task& task) {
  const auto container_spec = read_container_spec(machine.spec, owner_.root);
  // By archives, one with a command has just had its turn.
  const auto by_archives = serves_a_command(container) ? Archives::done : Archives::due;
  if (sync(machine, container_spec, container.origin, {container.path(), &guest, by_archives}, task)) return;
  task.warn("it lacks sh or stat, so its folders are synced only when it starts and stops");
}

void FolderCopies::sync_through_helper(const Instance& machine, const ContainerSpec& container_spec,
                                       const Origin& origin, Task& task) {
  with_helper(machine, container_spec, origin.image_id, [&](const std::string& path, Guest* guest) {
    sync(machine, container_spec, origin, {path, guest, Archives::due}, task);
  });
}

// It is removed as a Copier is.
void FolderCopies::with_helper(const Instance& machine, const ContainerSpec& container_spec,
                               const std::string& image, const HelperWork& work) {
  Json body{
      {"Image", image},
      {"Entrypoint", Json::array({"/bin/sh"})},
      {"OpenStdin", true},
      {"User", "0"},
      {"WorkingDir", "/"},
      {"Healthcheck", {{"Test", Json::array({"NONE"})}}},
      {"Labels", {{label::origin, ""}, {label::copier, snapshot_repository(owner_, machine)}}},
      {"HostConfig",
       {{"NetworkMode", "none"}, {"UsernsMode", text_at(container_spec.body, "/HostConfig/UsernsMode")}}}};
  mount_copies(body, {}, volume_name(machine), {});
  make_private_folder(archive_folder(machine));
  const auto name = "vprov-copier-" + random_hex(8);
  const auto path = "/containers/" + name;
  create_helper(*engine_, owner_, name, body, "reach the copies of its folders");
  try {
    const bool has_shell = engine_->send({"POST", path + "/start"}).ok();
    if (!has_shell && engine_->is_podman()) {
      throw Error(container_spec.source.where, "a remote Podman cannot copy folders for an image without sh",
                  "Disable its synced folders, and give `volumes` the paths of that host.");
    }
    work(path, has_shell ? exec_guest(engine_, name, {}).get() : nullptr);
  } catch (...) {
    problems_of([&] { Copier::remove_all(*engine_, owner_, machine); });
    throw;
  }
  Copier::remove_all(*engine_, owner_, machine);
}

bool FolderCopies::sync(const Instance& machine, const ContainerSpec& container_spec, const Origin& origin,
                        const Access& access, Task& task) {
  std::vector<CopiedFolder> folders;
  std::vector<std::string> names;
  for (const auto& mount : container_spec.workstation_mounts) {
    require_source(mount);
    folders.push_back(copy_of(mount));
    std::ranges::move(owner_of(mount, machine, container_spec, origin), std::back_inserter(names));
  }
  if (folders.empty() && !holds_copies(machine)) return true;
  const auto way = archive_way(access.path, task);
  if (auto owners = look_up_owners(access.guest, names, task)) {
    owners->resize(folders.size());
    for (std::size_t index = 0; index < folders.size(); ++index) folders[index].owner = owners->at(index);
    // It has got the tools since its last start.
    fetch_archived_folders(way, machine, task);
    forget_archived_folders(machine);
    set_copied_folders(*access.guest, machine, folders, task);
    return true;
  }
  // With tools that were installed later, the guest may have changes that are not yet here.
  if (access.archives == Archives::done || has_copied_folders(machine)) return false;
  for (const auto& folder : folders) sync_archived_folder(way, machine, folder, task);
  return false;
}

ArchiveWay FolderCopies::archive_way(const std::string& path, Task& task) const {
  const auto address = path + "/archive?path=";
  const auto download = [this, address, &task](const std::string& folder, const ArchiveSink& write) {
    const auto reply =
        engine_->send({.method = "GET", .path = address + folder + "/.", .sink = write, .stop = task.stop()});
    if (!reply.ok() && reply.status != 404) throw Error(reply.message());
  };
  const auto upload = [this, address, &task](const fs::path& archive, const std::string& folder) {
    engine_->require("send its files",
                     {.method = "PUT", .path = address + folder, .stop = task.stop(), .upload = archive});
  };
  return {download, upload};
}

}  // namespace vprov::docker
