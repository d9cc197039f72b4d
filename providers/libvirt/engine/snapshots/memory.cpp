#include "engine/snapshots/memory.h"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <set>

#include "base/text.h"
#include "config/xml.h"
#include "engine/folders/hot_plug.h"
#include "engine/notes.h"
#include "model/members.h"
#include "sdk/guest/hibernation.h"

namespace vprov::libvirt {

VPROV_JSON_MEMBERS(SavedMemory, pool, volume, disks, attachments, has_mounts)
VPROV_JSON_MEMBERS(PendingMemory, memory, disks, written)

namespace {

fs::path being_saved_mark(const Instance& machine) {
  return machine.folder / "being-saved";
}

fs::path pending_memory_file(const Instance& machine) {
  return machine.folder / "pending-memory.json";
}

// The saved definition, with the volumes of another set. libvirt finds their backing files by itself.
std::string with_other_disks(const std::string& xml, const std::string& from, const std::string& to) {
  auto document = parse_xml(xml);
  const auto moved = [&](fs::path file) {
    const auto name = file.filename().string();
    return name.starts_with(from) ? file.replace_filename(to + name.substr(from.size())) : file;
  };
  for (const auto& file :
       document.select_nodes("/domain/devices/disk/source/@file | /domain/os/nvram/source/@file")) {
    file.attribute().set_value(moved(file.attribute().value()).c_str());
    file.parent().parent().remove_child("backingStore");
  }
  if (auto nvram = document.select_node("/domain/os/nvram").node().text())
    nvram.set(moved(nvram.get()).c_str());
  return xml_text(document);
}

}  // namespace

bool prepare_for_saving(const Domain& domain, const ssh::Target& target, Task& task) {
  const auto& machine = target.machine;
  if (!machine.box) return true;
  write_atomically(being_saved_mark(machine), "");
  if (domain.folder_devices(Domain::Definition::live).empty()) return true;
  const auto users = release_folders(*ssh::connect(target), task);
  if (users.is_blocked) {
    task.warn(fmt::format(
        "its memory is left out, since a synced folder is in use{}; a restore will boot it afresh",
        users.programs.empty() ? " by another mount" : " by " + users.programs));
    return false;
  }
  if (!users.programs.empty()) {
    task.warn(fmt::format("its synced folders are mounted anew, so these programs must enter them again: {}",
                          users.programs));
  }
  if (unplug_folders(domain, task)) return true;
  task.warn("its memory is left out, since the guest does not let go of its virtiofs devices");
  return false;
}

void save_memory_to(const Domain& domain, const Volume& volume) {
  auto disks = element("disks");
  const auto definition =
      parse_xml(take_text(virDomainGetXMLDesc(domain.handle(), 0), "read the machine's disks"));
  for (const auto& target : definition.select_nodes("/domain/devices/disk/target/@dev")) {
    disks.add(element("disk", {{"name", target.attribute().value()}, {"snapshot", "no"}}));
  }
  const auto request = element(
      "domainsnapshot", {}, {element("memory", {{"snapshot", "external"}, {"file", volume.path()}}), disks});
  virDomainSnapshotFree(checked(virDomainSnapshotCreateXML(domain.handle(), request.str().c_str(),
                                                           VIR_DOMAIN_SNAPSHOT_CREATE_NO_METADATA),
                                "save the machine's memory"));
}

void recover_from_saving(const Domain& domain, const ssh::Target& target, Task& task) {
  const auto& machine = target.machine;
  if (!needs_recovery_from_saving(machine)) return;
  if (domain.observe().power == Power::running) {
    plug_folders(domain, machine);
    wake_guest(*ssh::connect(target), task);
  }
  forget_saving(machine);
}

bool needs_recovery_from_saving(const Instance& machine) {
  return fs::exists(being_saved_mark(machine));
}

void forget_saving(const Instance& machine) {
  fs::remove(being_saved_mark(machine));
}

std::optional<PendingMemory> PendingMemory::of(const Instance& machine) {
  if (!fs::exists(pending_memory_file(machine))) return std::nullopt;
  return Json::parse(read_file(pending_memory_file(machine))).get<PendingMemory>();
}

void PendingMemory::discard(const Instance& machine) {
  fs::remove(pending_memory_file(machine));
}

void PendingMemory::store(const Instance& machine) const {
  write_atomically(pending_memory_file(machine), to_text(*this));
}

std::string PendingMemory::last_writes(const Connection& connection, const std::string& disks) {
  std::set<std::string> times;
  for (const auto& pool : Pool::all_running(connection)) {
    for (const auto& volume : pool.volumes(disks)) {
      if (!volume.name().ends_with("+memory")) times.insert(volume.name() + " " + volume.last_write());
    }
  }
  return join({times.begin(), times.end()});
}

void PendingMemory::load(const Connection& connection, const Domain& domain, const Instance& machine,
                         Task& task) const {
  if (last_writes(connection, disks) != written) throw Error("its disks have changed since the restore");
  if (Json(Notes::of(machine).attachments) != memory.attachments) throw Error("its networks have changed");
  if (memory.has_mounts == domain.folder_devices(Domain::Definition::stored).empty()) {
    throw Error("its folders are now served in another way");
  }
  const auto volume = Pool::open(connection, memory.pool, {}, task).find(memory.volume);
  if (!volume) throw Error("its memory is gone from the pool");
  const auto* action = "load the machine's memory";
  const auto saved = take_text(
      virDomainSaveImageGetXMLDesc(connection, volume.path().c_str(), VIR_DOMAIN_SAVE_IMAGE_XML_SECURE),
      action);
  if (machine.box) write_atomically(being_saved_mark(machine), "");
  checked(virDomainRestoreFlags(connection, volume.path().c_str(),
                                with_other_disks(saved, memory.disks, disks).c_str(), VIR_DOMAIN_SAVE_PAUSED),
          action);
}

}  // namespace vprov::libvirt
