#include "state/snapshot_catalog.h"

#include <algorithm>

#include "base/text.h"
#include "model/members.h"
#include "state/document.h"

namespace vprov {

VPROV_JSON_MEMBERS(Snapshot, id, name, taken, pushed, machines)
VPROV_JSON_MEMBERS(SnapshotPart, history, disks, memory, spec, had_faults)
VPROV_JSON_MEMBERS(SnapshotWork, frozen, restoring, staged, untidy)

SnapshotCatalog::SnapshotCatalog(const Store& store) : folder_(store.folder()) {
  read_document(file(), [&](const Json& json) {
    json.at("snapshots").get_to(snapshots);
    json.at("work").get_to(work);
  });
}

void SnapshotCatalog::save() {
  std::erase_if(snapshots, [&](const Snapshot& snapshot) {
    return std::ranges::none_of(snapshot.machines,
                                [&](const std::string& machine) { return holds(snapshot, machine); });
  });
  if (snapshots.empty() && work.empty()) {
    fs::remove(file());
  } else {
    write_document(file(), {{"snapshots", snapshots}, {"work", work}});
  }
}

bool SnapshotCatalog::holds(const Snapshot& snapshot, const std::string& machine) const {
  return std::ranges::count(snapshot.machines, machine) > 0 && fs::exists(part_file(machine, snapshot.id));
}

std::vector<const Snapshot*> SnapshotCatalog::of(const std::string& machine) const {
  std::vector<const Snapshot*> found;
  for (const auto& snapshot : snapshots) {
    if (holds(snapshot, machine)) found.push_back(&snapshot);
  }
  return found;
}

void SnapshotCatalog::withdraw(const std::string& name, const std::vector<std::string>& machines) {
  for (auto& snapshot : snapshots) {
    if (snapshot.name != name) continue;
    for (const auto& machine : machines) std::erase(snapshot.machines, machine);
  }
}

SnapshotPart SnapshotCatalog::part(const std::string& machine, const std::string& id) const {
  SnapshotPart part;
  const auto path = part_file(machine, id);
  const auto read = [&](const Json& json) {
    part = {json.at("history"), json.at("disks"), json.value("memory", Json())};
    if (part.memory.is_null()) return;
    part.spec = json.at("spec");
    part.had_faults = json.at("had_faults");
  };
  if (!read_document(path, read))
    throw Error({path.string()}, "this part of a snapshot is gone", "Restore the file.");
  return part;
}

void SnapshotCatalog::save_part(const std::string& machine, const std::string& id,
                                const SnapshotPart& part) const {
  write_document(part_file(machine, id), part, history_format);
}

void SnapshotCatalog::prune_parts(const std::string& machine, const std::set<std::string>& kept) const {
  if (!fs::exists(parts_folder(machine))) return;
  for (const auto& entry : fs::directory_iterator(parts_folder(machine))) {
    if (!kept.contains(entry.path().stem())) fs::remove(entry);
  }
}

std::vector<History> SnapshotCatalog::histories() const {
  std::vector<History> all;
  for (const auto& snapshot : snapshots) {
    for (const auto& machine : snapshot.machines) {
      if (holds(snapshot, machine)) all.push_back(part(machine, snapshot.id).history);
    }
  }
  return all;
}

fs::path SnapshotCatalog::parts_folder(const std::string& machine) const {
  return folder_ / "machines" / file_name_for(machine) / "snapshots";
}

fs::path SnapshotCatalog::part_file(const std::string& machine, const std::string& id) const {
  return parts_folder(machine) / (file_name_for(id) + ".json");
}

}  // namespace vprov
