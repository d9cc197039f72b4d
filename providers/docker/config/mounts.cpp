#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/formats/json_pointer.h"
#include "base/paths.h"
#include "base/text.h"
#include "config/sections.h"
#include "config/volume_spec.h"
#include "model/folders.h"
#include "sdk/folders/rsync.h"

namespace vprov::docker {
namespace {

bool is_the_workstations(const std::string& written, const std::string& source, const fs::path& root) {
  return source.starts_with('/') &&
         (!written.starts_with('/') || lies_in(expand_path(source, root).native(), root.native()));
}

void mount_volume(const std::string& text, const fs::path& root, const Location& where,
                  ContainerSpec& container_spec) {
  const auto volume = Volume::parse(text, root, where);
  if (is_the_workstations(text, volume.source, root)) {
    const bool read_only = std::ranges::count(split(volume.options, ','), "ro") > 0;
    container_spec.workstation_mounts.push_back({volume.source, volume.target, read_only, true, where});
  }
  auto& body = container_spec.body;
  if (volume.source.empty()) {
    body["HostConfig"]["Mounts"].push_back({{"Type", "volume"}, {"Target", volume.target}});
  } else {
    body["HostConfig"]["Binds"].push_back(volume.str());
  }
}

void mount_folder(const FolderSpec& folder, ContainerSpec& container_spec, Findings& findings) {
  const auto& options = folder.options;
  std::vector<std::string> honoured{"create", "disabled", "docker_consistency", "id", "mount_options",
                                    "name",   "type"};
  if (container_spec.systemd) honoured.insert(honoured.end(), {"owner", "group"});
  report_other_options(options, honoured, "synced folder", findings);
  if (const auto& type = folder.type; type != "docker" && !type.empty()) {
    findings.notice(
        {fmt::format("this '{}' folder is a bind mount on Docker: the guest sees all of it, and its "
                     "changes reach the host",
                     type),
         options.where_is("type")});
  }
  Json mount{{"Type", "bind"}, {"Source", folder.host}, {"Target", folder.guest}};
  for (const auto& option : folder.mount_options) {
    if (option == "ro" || option == "rw") {
      mount["ReadOnly"] = folder.read_only;
    } else {
      findings.notice({fmt::format("the mount option '{}' has no effect on Docker", option),
                       options.where_is("mount_options")});
    }
  }
  if (const auto* consistency = options.find("docker_consistency")) {
    mount["Consistency"] = consistency->text();
  }

  if (!is_mounted(container_spec.body, folder.guest)) {
    container_spec.body["HostConfig"]["Mounts"].push_back(mount);
    container_spec.workstation_mounts.push_back({folder.host, folder.guest, folder.read_only, folder.create,
                                                 options.where, true, folder.owner, folder.group});
    if (container_spec.systemd)
      container_spec.shared_folders.push_back({folder.guest, folder.owner, folder.group});
  } else if (options.where.line != 0) {
    findings.notice(
        {fmt::format("this folder is left out: a volume is mounted at {}", folder.guest), options.where});
  }
}

void read_folder(const FolderSpec& folder, ContainerSpec& container_spec, Findings& findings) {
  if (!folder.guest.starts_with('/')) {
    throw Error(folder.options.where,
                fmt::format("the synced folder's guest path '{}' must be absolute", folder.guest));
  }
  if (folder.create) container_spec.folders_to_create.push_back(folder.host);
  // With sshd, an rsync folder is copied at each start.
  if (!container_spec.has_ssh || !uses_rsync(folder)) mount_folder(folder, container_spec, findings);
}

}  // namespace

void read_mounts(const MachineSpec& spec, const std::vector<std::string>& volumes, const fs::path& root,
                 ContainerSpec& container_spec, Findings& findings) {
  for (auto& mount : container_spec.body["HostConfig"]["Mounts"]) {
    const auto source = text_at(mount, "/Source");
    if (mount["Type"] != "bind" || source.empty()) continue;
    const std::string path = mount["Source"] = expand_path(source, root);
    if (!is_the_workstations(source, path, root)) continue;
    container_spec.workstation_mounts.push_back({path, text_at(mount, "/Target"),
                                                 mount.value("ReadOnly", false), false,
                                                 container_spec.create_args_where});
  }
  const auto where = spec.settings_for("docker").where_is("volumes");
  for (const auto& volume : volumes) {
    findings.attempt([&] { mount_volume(volume, root, where, container_spec); });
  }
  for (const auto& folder : folders_of(spec, findings))
    findings.attempt([&] { read_folder(folder, container_spec, findings); });

  container_spec.mounts_hosts_file = is_mounted(container_spec.body, "/etc/hosts");
  if (container_spec.mounts_hosts_file) {
    findings.notice({"/etc/hosts is a file of yours, so the other machines' names are not added to it", where,
                     "To have both, give your lines with --add-host in create_args."});
  }
}

bool is_mounted(const Json& body, const std::string& target) {
  const auto is_target = [wanted = expand_path(target, "/")](const std::string& path) {
    return expand_path(path, "/") == wanted;
  };
  for (const auto& mount : member(body, "/HostConfig/Mounts")) {
    if (is_target(mount.at("Target"))) return true;
  }
  for (const auto& bind : member(body, "/HostConfig/Binds")) {
    if (is_target(split(bind.get<std::string>(), ':').at(1))) return true;
  }
  const auto& tmpfs = member(body, "/HostConfig/Tmpfs").items();
  return std::any_of(tmpfs.begin(), tmpfs.end(), [&](const auto& entry) { return is_target(entry.key()); });
}

}  // namespace vprov::docker
