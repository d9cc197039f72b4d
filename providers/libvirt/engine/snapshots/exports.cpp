#include "engine/snapshots/exports.h"

#include <fmt/core.h>

#include <map>

#include "config/names.h"
#include "engine/notes.h"
#include "engine/snapshots/box_maker.h"
#include "engine/snapshots/saved_volume.h"
#include "engine/storage/volume_copy.h"

namespace vprov::libvirt {
namespace {

// Every volume that a copy of this machine can have, by the name of its file. Nothing else is ever imported.
std::map<std::string, SavedVolume> exportable_volumes(const Instance& machine, const fs::path& root) {
  const auto config = read_config(machine.spec, root);
  std::map<std::string, SavedVolume> volumes;
  const auto add_own = [&](const std::string& pool, const std::string& name) {
    volumes[name] = {pool, name};
  };
  for (std::size_t drive = 0; machine.box && drive < machine.box->drives.size(); ++drive) {
    add_own(config.pool, fmt::format("box{}.qcow2", drive));
  }
  add_own(config.pool, "uefi-vars.raw");
  for (const auto& disk : config.disks) {
    if (disk.cdrom || disk.path.starts_with('/')) continue;
    if (disk.path.empty()) {
      for (const auto* format : {".qcow2", ".raw"}) add_own(disk.pool, distinct_name(disk.key) + format);
    } else {
      const SavedVolume shared{disk.pool, distinct_name(disk.path), true};
      volumes[shared.name_in_copy() + (disk.format == "raw" ? ".raw" : ".qcow2")] = shared;
    }
  }
  return volumes;
}

bool is_box_drive(const Instance& machine, const SavedVolume& volume) {
  for (std::size_t drive = 0; machine.box && drive < machine.box->drives.size(); ++drive) {
    if (!volume.shared && volume.name == fmt::format("box{}.qcow2", drive)) return true;
  }
  return false;
}

}  // namespace

Json VolumeExports::export_copy(const Instance& machine, const SavedDisks& saved, const fs::path& folder,
                                Task& task) {
  const auto notes = Notes::of(machine);
  const auto prefix = disk_set_prefix(owner_.id, machine.spec.name, saved.id);
  for (const auto& [file, wanted] : exportable_volumes(machine, owner_.root)) {
    for (const SavedVolume volume : saved.notes) {
      if (volume.name_in_copy() != wanted.name_in_copy()) continue;
      const auto pool = Pool::open(daemons_.connect(machine), volume.pool, {}, task);
      if (is_box_drive(machine, volume)) {
        download_flattened(pool, prefix + volume.name,
                           disk_set_prefix(owner_.id, machine.spec.name, "export") + volume.name,
                           folder / file, task);
      } else {
        download_volume(pool, prefix + volume.name_in_copy(), folder / file, task);
      }
    }
  }
  return {{"emulated_devices", notes.devices == Devices::emulated}, {"eth_names", notes.eth_names}};
}

Json VolumeExports::import_copy(Instance& machine, const Json& notes, const fs::path& folder,
                                const std::string& id, Task& task) {
  auto own = Notes::of(machine);
  const auto known = exportable_volumes(machine, owner_.root);
  for (const auto& [file, volume] : known) {
    if (is_box_drive(machine, volume) && !fs::exists(folder / file))
      throw Error("the file lacks its disk " + file);
  }
  std::vector<SavedVolume> imported;
  for (const auto& file : fs::directory_iterator(folder)) {
    const auto found = known.find(file.path().filename());
    if (found == known.end()) {
      throw Error("the file has a disk that the Vagrantfile does not give this machine",
                  "Use the Vagrantfile with which it was exported.");
    }
    const auto& volume = imported.emplace_back(found->second);
    const auto config = read_config(machine.spec, owner_.root);
    const auto pool = Pool::open(daemons_.connect(machine), volume.pool,
                                 volume.pool == config.pool ? config.pool_path : "", task);
    upload_volume(pool, file, disk_set_prefix(owner_.id, machine.spec.name, id) + volume.name_in_copy(),
                  task);
  }
  if (own.definition.empty()) {
    own.devices = notes.at("emulated_devices").get<bool>() ? Devices::emulated : Devices::virtio;
    own.eth_names = notes.at("eth_names");
    own.store_in(machine);
  }
  return imported;
}

BoxParts VolumeExports::make_box(const Instance& machine, const fs::path& folder, Task& task) {
  return run_box_maker(daemons_, owner_, machine, folder, task);
}

}  // namespace vprov::libvirt
