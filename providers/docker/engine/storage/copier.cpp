#include "engine/storage/copier.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/formats/digest.h"
#include "base/text.h"
#include "config/names.h"
#include "engine/api/pending_creations.h"
#include "engine/api/podman.h"
#include "engine/exec/helper_container.h"
#include "engine/storage/attributes.h"
#include "sdk/folders/copy/fetch.h"

namespace vprov::docker {
namespace {

constexpr const char* layer_folder = "/vprov-layer";

// Only such a container can see or set the attributes that are named "trusted.*".
bool has_sys_admin(const Json& details) {
  const auto added = to_text(member(details, "/HostConfig/CapAdd"));
  return member(details, "/HostConfig/Privileged") == true || added.find("SYS_ADMIN") != std::string::npos ||
         added.find("\"ALL\"") != std::string::npos;
}

void flush_archive(const Fd& file, const fs::path& path) {
  if (::fsync(file.get()) != 0) throw_errno("cannot write " + path.string());
}

void store_archive(const fs::path& archive, const std::string& what, Task& task,
                   const std::function<void(const ArchiveSink&)>& source) {
  const auto file = open_file(archive, O_WRONLY | O_CREAT | O_TRUNC);
  std::uint64_t done = 0;
  const auto write = [&](std::string_view bytes) {
    write_all(file, bytes);
    task.progress("saving " + what, done += bytes.size(), 0);
  };
  source(write);
  flush_archive(file, archive);
}

}  // namespace

std::string snapshot_repository(const Owner& owner, const Instance& machine) {
  return fmt::format("vprov-{}-snapshot-{}", owner.id, hex_digest(machine.spec.name).substr(0, 12));
}

fs::path archive_folder(const Instance& machine) {
  return machine.folder / "volumes";
}

Copier::Copier(Engine& engine, const Owner& owner, const Instance& machine, const std::string& image,
               const Volumes& volumes, const Container* original)
    : engine_(engine), owner_(owner) {
  Json host{{"NetworkMode", "none"},
            {"Mounts", Json::array()},
            {"LogConfig", {{"Type", "none"}}},
            {"SecurityOpt", Json::array({"label=disable"})}};
  auto& mounts = host["Mounts"];
  const auto labels = Containers(engine, owner).labels_for(machine.spec.name);
  for (const auto& [path, name] : volumes) {
    mounts.push_back({{"Type", "volume"},
                      {"Source", name},
                      {"Target", fmt::format("{}/{}", volume_folder, mounts.size())},
                      {"VolumeOptions", {{"Labels", labels}}}});
  }
  if (original != nullptr) {
    const auto details = engine.inspect(original->path() + "/json");
    const auto layer = layer_of(machine, details);
    has_layer_ = !layer.empty();
    if (has_layer_) {
      mounts.push_back({{"Type", "bind"}, {"Source", layer}, {"Target", layer_folder}, {"ReadOnly", true}});
    }
    for (const auto& mount : etc_.emplace(machine, *original, details).mounts()) mounts.push_back(mount);
    if (has_sys_admin(details)) host["CapAdd"].push_back("SYS_ADMIN");
  }
  body_ = {{"Image", image},
           {"Entrypoint", Json::array({"/vprov-pack-attributes"})},
           {"StopSignal", "SIGKILL"},
           {"User", "0"},
           {"WorkingDir", "/"},
           {"NetworkDisabled", true},
           {"Healthcheck", {{"Test", Json::array({"NONE"})}}},
           {"Labels", {{label::origin, ""}, {label::copier, snapshot_repository(owner, machine)}}},
           {"HostConfig", host}};
  make_private_folder(archive_folder(machine));
  adapt_to_podman(engine, owner, body_);
  name_ = create({volume_folder, layer_folder});
  path_ = "/containers/" + name_;
}

std::string Copier::create(const std::vector<std::string>& arguments) {
  auto body = body_;
  body["Cmd"] = arguments;
  auto name = "vprov-copier-" + random_hex(8);
  create_helper(engine_, owner_, name, body, "reach the container's files");
  return name;
}

// Podman unpacks an archive past the mounts of a container that does not run.
std::string Copier::volume_holder() {
  if (!engine_.is_podman()) return path_;
  if (running_path_.empty()) {
    running_path_ = "/containers/" + create({"--wait"});
    constexpr const char* purpose = "reach the container's volumes";
    engine_.require(purpose, {.method = "PUT",
                              .path = running_path_ + "/archive?path=/",
                              .upload = beside_module("docker-helper.tar")});
    engine_.require(purpose, {"POST", running_path_ + "/start"});
  }
  return running_path_;
}

void download_reply(Engine& engine, const std::string& path, const fs::path& archive, const std::string& what,
                    Task& task) {
  store_archive(archive, what, task, [&](const ArchiveSink& write) {
    engine.require("save " + what, {.method = "GET", .path = path, .sink = write, .stop = task.stop()});
  });
}

void Copier::download_files(const fs::path& archive, Task& task) {
  download_reply(engine_, path_ + "/export", archive, "the container's files", task);
}

void Copier::download_volumes(const fs::path& archive, Task& task) {
  constexpr const char* what = "the container's volumes";
  if (!engine_.is_podman())
    return download_reply(engine_, path_ + "/archive?path=" + volume_folder, archive, what, task);
  // Its own archives give every file to root.
  store_archive(archive, what, task, [&](const ArchiveSink& write) {
    constexpr const char* purpose = "save the container's volumes";
    const auto result = run_helper(engine_, "/containers/" + create({"--all", volume_folder}),
                                   "docker-helper.tar", purpose, write, task.stop());
    if (result.status != 0) throw Error(fmt::format("cannot {}: {}", purpose, trim(result.err)));
  });
}

void Copier::upload_volumes(const fs::path& archive, Task& task) {
  engine_.require(
      "restore the container's volumes",
      {.method = "PUT", .path = volume_holder() + "/archive?path=/", .stop = task.stop(), .upload = archive});
}

void Copier::download_extras(const Extras& extras, Task& task) {
  etc_->read_through(engine_, name_);
  etc_->export_to(extras.etc);
  fs::remove(extras.attributes);  // It may be a link to a snapshot's.
  download_attributes(extras.attributes, task);
}

void Copier::download_attributes(const fs::path& archive, Task& task) {
  constexpr const char* purpose = "save the container's ACLs and extended attributes";
  if (!has_layer_) {
    task.warn("this engine's storage driver hides ACLs and extended attributes, so only volumes keep theirs");
  }
  const auto file = open_file(archive, O_WRONLY | O_CREAT | O_TRUNC);
  bool has_acls = false;
  const auto write = [&](std::string_view bytes) {
    has_acls = has_acls || bytes.find("SCHILY.xattr.system.posix_acl") != std::string_view::npos;
    write_all(file, bytes);
  };
  const auto result = run_helper(engine_, path_, "docker-helper.tar", purpose, write, task.stop());
  if (result.err.find("exec format error") != std::string::npos) {
    task.warn("the engine's host has another architecture, so ACLs and extended attributes are not kept");
  } else if (result.status != 0) {
    throw Error(fmt::format("cannot {}: {}", purpose, trim(result.err)));
  }
  if (has_acls && engine_.is_podman())
    task.warn("some of its files have ACLs, which Podman does not put back");
  flush_archive(file, archive);
}

bool Copier::may_exist(const Instance& machine) {
  return fs::exists(archive_folder(machine));
}

void Copier::remove_all(Engine& engine, const Owner& owner, const Instance& machine) {
  if (!may_exist(machine)) return;
  const auto mark = fmt::format("{}={}", label::copier, snapshot_repository(owner, machine));
  // `v` takes the volumes that the image has asked for, and none that was mounted by name.
  for (const auto& copier : engine.list("containers/json", "label", {mark})) {
    Containers(engine, owner)
        .erase(fmt::format("/containers/{}?force=1&v=1", text_at(copier, "/Id")), "a temporary container");
  }
}

}  // namespace vprov::docker
