#include "engine/snapshots/snapshots.h"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>

#include "base/text.h"
#include "config/names.h"
#include "engine/snapshots/box_maker.h"
#include "engine/snapshots/memory.h"
#include "engine/storage/volume_copy.h"
#include "model/members.h"
#include "sdk/folders/copied_folders.h"
#include "sdk/folders/rsync.h"

namespace vprov::libvirt {

VPROV_JSON_MEMBERS(SavedVolume, pool, name, shared)

namespace {

std::vector<std::string> writable_files(const Domain& domain) {
  const auto xml = parse_xml(take_text(virDomainGetXMLDesc(domain.handle(), 0), "read the machine's disks"));
  std::vector<std::string> files;
  for (const auto& file : xml.select_nodes("/domain/devices/disk[@device='disk']/source/@file")) {
    files.emplace_back(file.attribute().value());
  }
  if (const auto nvram = xml.select_node("/domain/os/nvram")) files.emplace_back(nvram.node().child_value());
  return files;
}

bool is_in_use(const Connection& connection, const std::string& file) {
  return std::ranges::any_of(list_domain_uses(connection), [&](const DomainUses& uses) {
    return uses.active && std::ranges::count(uses.files, file) > 0;
  });
}

}  // namespace

std::optional<Domain> VolumeSnapshots::find(const Instance& machine) const {
  return Domain::find(daemons_.connect(machine), owner_.id, machine.spec.name);
}

ssh::Target VolumeSnapshots::target_of(const Instance& machine) const {
  return ssh_target(machine, daemons_.of(machine), owner_.root);
}

std::vector<Pool> VolumeSnapshots::pools_of(const Instance& machine) const {
  return start_and_list_pools(daemons_.connect(machine), read_config(machine.spec, owner_.root));
}

std::string VolumeSnapshots::prefix(const Instance& machine, const std::string& id) const {
  return disk_set_prefix(owner_.id, machine.spec.name, id);
}

void VolumeSnapshots::flush(const Instance& machine, Task& task) {
  if (const auto domain = find(machine); domain && domain->observe().power == Power::paused) {
    throw Error("a snapshot of a suspended VM would miss what it has not yet written to its disks",
                "Run `vprov resume` or `vprov halt` first.");
  }
  if (!machine.box) return;
  ssh::connect(target_of(machine))
      ->require("make the guest write out its files", "sync", As::user, {}, task.stop());
}

void VolumeSnapshots::freeze(const Instance& machine) {
  if (const auto domain = find(machine)) domain->pause();
}

void VolumeSnapshots::thaw(const Instance& machine) {
  if (const auto domain = find(machine)) domain->resume();
}

VolumeSnapshots::Disks VolumeSnapshots::disks_of(const Instance& machine) const {
  const auto domain = find(machine);
  if (!domain) throw Error("libvirt no longer has the machine", "Run `vprov up` to create it again.");
  const auto own = prefix(machine, Notes::of(machine).disks);
  const auto shared = shared_volume_prefix(owner_.id);
  auto files = writable_files(*domain);
  std::vector<SavedVolume> saved;
  for (const auto& pool : pools_of(machine)) {
    for (const auto& start : {own, shared}) {
      for (const auto& volume : pool.volumes(start)) {
        if (is_kept(pool, volume) || std::erase(files, volume.path()) == 0) continue;
        saved.push_back({pool.name(), volume.name().substr(start.size()), start == shared});
      }
    }
  }
  return {saved, files};
}

Json VolumeSnapshots::save(const Instance& machine, const std::string& id, Task& task) {
  auto [saved, files] = disks_of(machine);
  const auto notes = Notes::of(machine);
  for (const auto& volume : saved) {
    const auto start = volume.shared ? shared_volume_prefix(owner_.id) : prefix(machine, notes.disks);
    copy_volume(Pool::open(daemons_.connect(machine), volume.pool, {}, task), start + volume.name,
                prefix(machine, id) + volume.name_in_copy(), task);
  }
  if (std::ranges::all_of(saved, &SavedVolume::shared)) {
    if (!machine.box)
      throw Error("the machine has no disk of its own to save", "Leave it out, or give it one.");
    throw Error("the machine's disks are gone from their pool",
                "Restore a snapshot, or destroy the machine.");
  }
  for (const auto& folder : machine.spec.folders) {
    if (!uses_rsync(folder)) files.push_back(folder.guest);
  }
  if (!files.empty()) task.say("leaving out its synced folders and your own disks: " + join(files));
  return saved;
}

// What the guest remembers of a disk that does not go back with it would ruin that disk.
bool VolumeSnapshots::prepare_memory(const Instance& machine, Task& task) {
  if (const auto others = disks_of(machine).users; !others.empty()) {
    task.warn("its memory is left out, since a restore does not take these disks back: " + join(others));
    return false;
  }
  return prepare_for_saving(find(machine).value(), target_of(machine), task);
}

Json VolumeSnapshots::save_memory(const Instance& machine, const std::string& id, Task& task) {
  const auto domain = find(machine).value();
  const auto notes = Notes::of(machine);
  const auto pool =
      Pool::open(daemons_.connect(machine), read_config(machine.spec, owner_.root).pool, {}, task);
  const auto volume = pool.create({prefix(machine, id) + "memory"});
  try {
    save_memory_to(domain, volume);
  } catch (const Error& error) {
    volume.remove();
    task.warn(error.problems().front().what + "; a restore will boot it afresh");
    return {};
  }
  return SavedMemory{
      pool.name(), volume.name(), prefix(machine, notes.disks), notes.attachments,
      !domain.folder_devices(Domain::Definition::stored).empty() && !has_copied_folders(machine)};
}

void VolumeSnapshots::carry_on(const Instance& machine, Task& task) {
  try {
    if (const auto domain = find(machine)) recover_from_saving(*domain, target_of(machine), task);
  } catch (const Error& error) {
    task.warn(error.problems().front().what + "; `vprov up` tries again");
  }
}

void VolumeSnapshots::prepare_restore(const Instance& machine, const SavedDisks& saved, const std::string& id,
                                      Task& task) {
  for (const SavedVolume volume : saved.notes) {
    if (volume.shared) continue;
    const auto pool = Pool::open(daemons_.connect(machine), volume.pool, {}, task);
    copy_volume(pool, prefix(machine, saved.id) + volume.name, prefix(machine, id) + volume.name, task);
    pool.refresh();  // Or it would pass for the empty raw file that it began as.
  }
}

void VolumeSnapshots::adopt(Instance& machine, const SavedDisks& saved, const std::string& id, Task& task) {
  auto restored = machine;
  auto notes = Notes::of(machine);
  const auto old = std::exchange(notes.disks, id);
  notes.store_in(restored);
  Machine defined(daemons_, owner_, restored, task);
  // On a second attempt, a shared disk may be half written, and unfit to be attached.
  if (!has_adopted(machine, id)) defined.define();
  PendingMemory::discard(machine);
  if (restore_shared_disks(machine, saved, task) && !saved.memory.is_null()) {
    const auto disks = prefix(machine, id);
    PendingMemory{saved.memory, disks, PendingMemory::last_writes(daemons_.connect(machine), disks)}.store(
        machine);
  }
  if (old != id) remove_sets(machine, [&](const std::string& set) { return set == old; });
  defined.notes().store_in(machine);
}

// Other machines know these by name, so they are replaced where they are, by one machine at a time.
bool VolumeSnapshots::restore_shared_disks(const Instance& machine, const SavedDisks& saved,
                                           Task& task) const {
  bool has_all = true;
  for (const SavedVolume volume : saved.notes) {
    if (!volume.shared) continue;
    const auto pool = Pool::open(daemons_.connect(machine), volume.pool, {}, task);
    const auto lock = lock_named_disk(pool, volume.name, task);
    const auto name = shared_volume_prefix(owner_.id) + volume.name;
    const auto source = prefix(machine, saved.id) + volume.name_in_copy();
    const auto present = pool.find(name);
    if (present && is_kept(pool, present)) {
      has_all = false;
      continue;
    }
    if (!pool.find(source) || (present && is_in_use(daemons_.connect(machine), present.path()))) {
      task.warn(fmt::format("the disk {} stays as it is: {}", volume.name,
                            pool.find(source) ? "another machine is using it" : "its copy is gone"));
      has_all = false;
      continue;
    }
    if (present) present.remove();
    copy_volume(pool, source, name, task);
    pool.refresh();
  }
  return has_all;
}

bool VolumeSnapshots::has_adopted(const Instance& machine, const std::string& id) {
  const auto domain = find(machine);
  return domain && std::ranges::any_of(writable_files(*domain), [&](const fs::path& file) {
           return file.filename().string().starts_with(prefix(machine, id));
         });
}

void VolumeSnapshots::prune(const Instance& machine, const std::set<std::string>& kept, Task& task) {
  remove_box_maker(daemons_, owner_, machine, task);
  keep_pending_memory(machine, kept, task);
  const auto own = Notes::of(machine).disks;
  remove_sets(machine, [&](const std::string& set) { return set != own && !kept.contains(set); });
}

// For a snapshot that is deleted before the restored machine has started.
void VolumeSnapshots::keep_pending_memory(const Instance& machine, const std::set<std::string>& kept,
                                          Task& task) const {
  auto pending = PendingMemory::of(machine);
  const auto holds_it = [&](const std::string& set) {
    return pending->memory.volume.starts_with(prefix(machine, set));
  };
  if (!pending || pending->memory.volume.starts_with(pending->disks) || std::ranges::any_of(kept, holds_it))
    return;
  const auto pool = Pool::open(daemons_.connect(machine), pending->memory.pool, {}, task);
  const auto name = pending->disks + "memory";
  if (const auto partial = pool.find(name)) partial.remove();
  copy_volume(pool, std::exchange(pending->memory.volume, name), name, task);
  pending->store(machine);
}

void VolumeSnapshots::remove_sets(const Instance& machine,
                                  const std::function<bool(const std::string&)>& is_unwanted) const {
  const auto start = prefix(machine, "");
  for (const auto& pool : pools_of(machine)) {
    for (const auto& volume : pool.volumes(start)) {
      if (is_kept(pool, volume)) continue;
      const auto rest = volume.name().substr(start.size());
      const auto end = rest.find('+');
      if (is_unwanted(end == std::string::npos ? "" : rest.substr(0, end))) volume.remove();
    }
  }
}

}  // namespace vprov::libvirt
