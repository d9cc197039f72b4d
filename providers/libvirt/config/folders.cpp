#include "model/folders.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/text.h"
#include "config/sections.h"
#include "sdk/folders/state_folder.h"

namespace vprov::libvirt {
namespace {

// Options that were written for another file system would make the mount fail.
Names portable_mount_options(const FolderSpec& given, Reader& options) {
  Names kept;
  Names dropped;
  for (const auto& option : given.mount_options) {
    const bool portable =
        is_among(option, {"ro", "rw", "exec", "noexec", "nosuid", "nodev", "noatime", "sync"});
    (portable ? kept : dropped).push_back(option);
  }
  if (!dropped.empty()) {
    options.notice("mount_options", "these mount options have no meaning for virtiofs: " + join(dropped));
  }
  return kept;
}

SharedFolder read_shared_folder(const FolderSpec& given, const std::string& type, Reader& options) {
  SharedFolder folder{.host = given.host,
                      .mount = {.tag = "vprov-" + hex_digest(given.guest).substr(0, 12),
                                .path = given.guest,
                                .options = portable_mount_options(given, options),
                                .owner = given.owner,
                                .group = given.group,
                                .where = options.where()}};
  if (options.flag("readonly")) folder.mount.options.emplace_back("ro");
  folder.read_only = given.read_only || options.flag("readonly");
  options.findings().attempt([&] { state_folder_within(given.host, given.options.where); });

  if (type != "virtiofs") {
    options.notice("type", fmt::format("the {} folder {} is served by virtiofs", type, given.guest));
  }
  if (type == "9p") options.take("accessmode");
  // The line above covers the replaced type's own options.
  for (const auto& option : options.rest()) {
    if (option.name.starts_with(type + "_")) options.take(option.name);
  }
  options.skip({"create", "disabled", "group", "id", "mount_options", "name", "owner"});
  options.report_rest("option of a shared folder");
  return folder;
}

}  // namespace

void read_folders(const MachineSpec& spec, Findings& findings, Config& config) {
  for (const auto& folder : folders_of(spec, findings)) {
    if (folder.create) config.folders_to_create.push_back(folder.host);
    Reader options(folder.options, findings, "libvirt__");
    const auto type =
        options.choice("type", {"virtiofs", "rsync", "9p", "nfs", "virtualbox", "smb"}, "virtiofs");
    if (type == "rsync") {
      config.copied_folders.push_back(folder);
    } else {
      config.shared_folders.push_back(read_shared_folder(folder, type, options));
    }
  }
}

}  // namespace vprov::libvirt
