#include "engine/storage/storage.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/names.h"
#include "config/reader.h"
#include "engine/domain.h"
#include "engine/storage/box_volumes.h"
#include "engine/storage/host_files.h"
#include "engine/storage/stage_images.h"

namespace vprov::libvirt {
namespace {

// With less than this, a guest would stall on its first writes.
constexpr std::uint64_t room_to_boot = 64 << 20;

// Cloud images come nearly full, and cloud-init grows them to whatever disk they get.
constexpr std::uint64_t disk_for_cloud_image = std::uint64_t{20} << 30;
const char* const keep_mark = "+keep";
// Among the machine's own volumes, so that snapshots keep them.
const char* const uefi_variables = "uefi-vars.raw";

std::string shared_volume_name(const std::string& project, const ExtraDisk& disk) {
  return shared_volume_prefix(project) + distinct_name(disk.path);
}

// Outside the prefixes by which `destroy` finds what to remove.
std::string lasting_volume_name(const std::string& machine_prefix, const ExtraDisk& disk) {
  return fmt::format("kept-{}{}.img", machine_prefix, distinct_name(disk.key));
}

// A volume cannot be renamed, so one that gains `allow_existing` later gets an empty volume beside it.
void mark_as_kept(const Pool& pool, const Volume& volume) {
  if (!pool.find(volume.name() + keep_mark)) pool.create({volume.name() + keep_mark});
}

// It stays in the set where it was marked, whatever is restored later. `ending` is its name less the prefix.
Volume find_marked(const Pool& pool, const std::string& machine_prefix, const std::string& ending) {
  for (auto& volume : pool.volumes(machine_prefix)) {
    if (volume.name().ends_with("+" + ending) && is_kept(pool, volume)) return std::move(volume);
  }
  return Volume(nullptr);
}

DomainParts::File create_disk(const Pool& pool, const std::string& name, const ExtraDisk& disk) {
  const auto format = disk.format.empty() ? "qcow2" : disk.format;
  return {pool.create({name, disk.size, format}).path(), format};
}

DomainParts::File existing_disk(const Volume& volume, const ExtraDisk& disk) {
  // What a raw disk seems to be is up to the guest that wrote it.
  if (disk.format == "raw") return {volume.path(), disk.format};
  const auto format = volume.format();
  if (!disk.format.empty() && format != disk.format) {
    throw Error(disk.where, fmt::format("the disk {} is {}, not {}", volume.path(), format, disk.format),
                fmt::format("Give it type: \"{}\".", format));
  }
  return {volume.path(), format};
}

}  // namespace

Storage::Storage(const Connection& connection, std::string project, const Instance& machine,
                 const std::string& set, const Config& config, Task& task)
    : connection_(connection),
      project_(std::move(project)),
      machine_prefix_(machine_volume_prefix(project_, machine.spec.name)),
      prefix_(disk_set_prefix(project_, machine.spec.name, set)),
      machine_(machine),
      config_(config),
      task_(task) {}

Pool Storage::open_pool(const std::string& name) const {
  return Pool::open(connection_, name, name == config_.pool ? config_.pool_path : "", task_);
}

std::string Storage::overlay_name(std::size_t drive) const {
  return fmt::format("{}box{}.qcow2", prefix_, drive);
}

void Storage::create_overlays() const {
  if (!machine_.box) return;
  const auto& box = *machine_.box;
  const auto pool = open_pool(config_.pool);
  auto below = cached_drives(machine_, pool);
  // An overlay that grew only later would hide the end of a cached image, which has that size already.
  const auto root_size = below.empty() ? 0 : config_.root_size;
  std::optional<BoxVolumes> base;
  if (below.empty()) below = base.emplace(pool, box, task_).paths();
  pool.require_space(room_to_boot, "a new machine");
  for (std::size_t drive = 0; drive < box.drives.size(); ++drive) {
    const bool grows = drive == 0 && box.format == BoxImage::Format::cloud_image && config_.root_size == 0;
    const auto size = std::max(
        {box.drives[drive].virtual_size, grows ? disk_for_cloud_image : 0, drive == 0 ? root_size : 0});
    pool.create({overlay_name(drive), size, "qcow2", below.at(drive)});
  }
  if (config_.root_size != 0 && config_.root_size < box.drives.at(0).virtual_size) {
    task_.warn(fmt::format("the box's disk has {} MiB and cannot shrink to the size that the file gives it",
                           box.drives[0].virtual_size >> 20));
  }
}

void Storage::prepare(DomainParts& parts) const {
  const auto pool = open_pool(config_.pool);
  for (std::size_t drive = 0; machine_.box && drive < machine_.box->drives.size(); ++drive) {
    const auto overlay = pool.find(overlay_name(drive));
    if (!overlay) {
      throw Error(
          fmt::format("the machine's disk {} is gone from the pool '{}'", overlay_name(drive), pool.name()),
          fmt::format("Start afresh with `vprov destroy {}`.", machine_.spec.name));
    }
    if (drive == 0 && config_.root_size != 0) overlay.grow_to(config_.root_size);
    parts.overlays.push_back(overlay.path());
  }
  for (const auto& disk : config_.disks) {
    parts.disks.push_back(disk.path.empty()            ? own_disk(disk)
                          : disk.path.starts_with('/') ? host_file(disk, pool)
                                                       : named_disk(disk));
    if (config_.needs_scsi_name(disk) && machine_.box)
      parts.spacer = blank_volume(pool, "spacer.raw", 1 << 20);
  }
  if (needs_uefi_variables()) parts.uefi_variables = blank_volume(pool, uefi_variables, 0);
  parts.loader = boot_file(config_.loader, pool);
  parts.kernel = boot_file(config_.kernel, pool);
  parts.initrd = boot_file(config_.initrd, pool);
}

std::string Storage::blank_volume(const Pool& pool, const std::string& ending, std::uint64_t size) const {
  const auto volume = pool.find(prefix_ + ending);
  return volume ? volume.path() : pool.create({prefix_ + ending, size}).path();
}

bool Storage::lacks_uefi_variables() const {
  if (!needs_uefi_variables()) return false;
  const auto volume = open_pool(config_.pool).find(prefix_ + uefi_variables);
  return volume && volume.file_size() == 0;
}

std::string Storage::boot_file(const BootFile& file, const Pool& pool) const {
  if (file.path.empty()) return {};
  if (!is_on_workstation(connection_, file.path, config_.root, "file", file.where)) return file.path;
  return within_qemus_reach(file.path, pool, project_, task_, &file == &config_.loader).path;
}

DomainParts::File Storage::own_disk(const ExtraDisk& disk) const {
  const auto pool = open_pool(disk.pool);
  // The name keeps the format, which must not be guessed from what the guest has written.
  const auto stem = distinct_name(disk.key) + ".";
  for (const std::string format : {"qcow2", "raw"}) {
    const auto ending = stem + format;
    auto volume = find_marked(pool, machine_prefix_, ending);
    if (!volume) volume = pool.find(prefix_ + ending);
    if (!volume) continue;
    if (!disk.format.empty() && disk.format != format) {
      task_.warn(Problem{fmt::format("this disk stays {} until the machine is destroyed", format), disk.where}
                     .str());
    }
    volume.grow_to(disk.size);
    if (disk.allow_existing) mark_as_kept(pool, volume);
    return {volume.path(), format};
  }
  const auto lasting = lasting_volume_name(machine_prefix_, disk);
  if (const auto volume = pool.find(lasting)) return existing_disk(volume, disk);
  if (disk.allow_existing) return create_disk(pool, lasting, disk);
  return create_disk(pool, prefix_ + stem + (disk.format.empty() ? "qcow2" : disk.format), disk);
}

// A volume that has the very name in the file is the user's, and is never resized or removed.
DomainParts::File Storage::named_disk(const ExtraDisk& disk) const {
  const auto pool = open_pool(disk.pool);
  const auto lock = lock_named_disk(pool, distinct_name(disk.path), task_);
  const auto ours = shared_volume_name(project_, disk);
  if (const auto volume = pool.find(ours)) {
    if (disk.allow_existing) mark_as_kept(pool, volume);
    return existing_disk(volume, disk);
  }
  pool.refresh();
  if (const auto volume = pool.find(disk.path)) return existing_disk(volume, disk);
  return create_disk(pool, disk.allow_existing ? disk.path : ours, disk);
}

DomainParts::File Storage::host_file(const ExtraDisk& disk, const Pool& pool) const {
  if (is_on_workstation(connection_, disk.path, config_.root, "disk", disk.where)) {
    if (disk.cdrom && disk.format == "raw") return within_qemus_reach(disk.path, pool, project_, task_);
    if (const auto& daemon = connection_.daemon(); daemon.is_remote()) {
      throw Error(disk.where,
                  fmt::format("the disk {} is on this computer, and QEMU runs on {}", disk.path, daemon.host),
                  "Only raw CD images are copied. Move it to that host, and give its path there.");
    }
  }
  if (!disk.format.empty()) return {disk.path, disk.format};
  const auto extension = fs::path(disk.path).extension().string();
  if (is_among(extension, {".qcow2", ".vmdk", ".vdi", ".raw"})) return {disk.path, extension.substr(1)};
  const Volume volume(
      VolumeHandle(if_present(virStorageVolLookupByPath(connection_, disk.path.c_str()), "look for a disk")));
  if (volume) return existing_disk(volume, disk);
  throw Error(disk.where, fmt::format("cannot tell the format of {}", disk.path),
              "Let its name end in .qcow2, .vmdk, .vdi or .raw.");
}

std::string Storage::write_seed(const Seed& seed) const {
  return open_pool(config_.pool).replace({prefix_ + "seed.iso"}, seed.image()).path();
}

void Storage::remove() const {
  for (const auto& pool : start_and_list_pools(connection_, config_)) {
    for (const auto& volume : pool.volumes(machine_prefix_)) {
      if (!is_kept(pool, volume)) volume.remove();
    }
  }
}

void Storage::report_kept_disks() const {
  for (const auto& disk : config_.disks) {
    if (!disk.cdrom && disk.path.starts_with('/')) task_.say("keeping the disk " + disk.path);
  }
  for (const auto& pool : Pool::all_running(connection_)) {
    auto kept = pool.volumes("kept-" + machine_prefix_);
    for (auto& volume : pool.volumes(machine_prefix_)) {
      if (pool.find(volume.name() + keep_mark)) kept.push_back(std::move(volume));
    }
    for (const auto& disk : config_.disks) {
      if (disk.path.empty() || disk.path.starts_with('/')) continue;
      const auto shared = shared_volume_name(project_, disk);
      if (auto volume = pool.find(pool.find(shared + keep_mark) ? shared : disk.path)) {
        kept.push_back(std::move(volume));
      }
    }
    for (const auto& volume : kept) task_.say("keeping the disk " + volume.path());
  }
}

std::vector<Pool> start_and_list_pools(const Connection& connection, const Config& config) {
  start_pool_if_present(connection, config.pool);
  for (const auto& disk : config.disks) {
    if (!disk.pool.empty()) start_pool_if_present(connection, disk.pool);
  }
  return Pool::all_running(connection);
}

HostLock lock_named_disk(const Pool& pool, const std::string& name, Task& task) {
  return {pool.connection(), "the disk " + name, task};
}

bool is_kept(const Pool& pool, const Volume& volume) {
  return volume.name().ends_with(keep_mark) || pool.find(volume.name() + keep_mark);
}

void remove_unused_shared_disks(const Connection& connection, const std::string& project) {
  for (const auto& pool : Pool::all_running(connection)) {
    for (const auto& volume : pool.volumes(shared_volume_prefix(project))) {
      const auto has_it = [path = volume.path()](const DomainUses& uses) {
        return is_among(path, uses.files);
      };
      if (!is_kept(pool, volume) && std::ranges::none_of(list_domain_uses(connection), has_it))
        volume.remove();
    }
  }
}

}  // namespace vprov::libvirt
