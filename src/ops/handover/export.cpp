#include "ops/handover/export.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/text.h"
#include "box/format/pack.h"
#include "machines/snapshot_keeper.h"
#include "ops/handover/manifest.h"
#include "ops/snapshot.h"
#include "sdk/ssh/keys.h"
#include "state/secret_list.h"

namespace vprov::ops {
namespace {

void write_values(Manifest& manifest, const Store& store, const fs::path& file) {
  const auto secrets = read_secret_list(store);
  for (const auto& secret : secrets.listed) manifest.listed_secrets.insert(hex_digest(secret));
  for (const auto& secret : secrets.values) manifest.secret_values.insert(hex_digest(secret));
  const auto out = open_file(file, O_WRONLY | O_CREAT);
  for (const auto& id : manifest.needed_values()) {
    const auto value = store.blob(id);
    Content::Reader reader(value);
    for (auto piece = reader.next(); !piece.empty(); piece = reader.next()) write_all(out, piece);
    manifest.values.emplace_back(id, value.size());
  }
}

// Disks that were imported themselves trust an earlier key.
void copy_keys(const Instance& machine, const fs::path& folder) {
  make_private_folder(folder);
  if (const auto own = ssh::private_key_file(machine); fs::exists(own)) fs::copy_file(own, folder / "own");
  if (const auto others = ssh::imported_keys_folder(machine.folder); fs::exists(others))
    fs::copy(others, folder);
}

}  // namespace

void export_snapshot(Session& session, const std::string& name, const fs::path& file) {
  if (fs::exists(fs::symlink_status(file)))
    throw Error(file.string() + " already exists", "Move it away, or name another file.");
  box::require_free_name(file);
  session.lock_if_created();
  const auto snapshots = require_snapshot(session, name);
  auto& cluster = session.cluster();
  SnapshotKeeper keeper(cluster);
  std::vector<std::string> names;
  for (const auto& machine : all_machines(session)) {
    if (snapshots.contains(machine)) keeper.exports_of(names.emplace_back(machine));
  }
  session.frontend().machines_chosen(names);
  session.listen_for_interrupts();

  const TemporaryFolder draft(keeper.transfer_folder());
  Manifest manifest{name, snapshots.begin()->second.taken};
  keeper.with_spare_copies(names, [&] {
    for (const auto& machine : names) {
      const auto& instance = cluster.registry().at(machine).instance;
      const auto& id = snapshots.at(machine).id;
      const auto part = keeper.catalog().part(machine, id);
      const auto place = draft.path() / std::to_string(manifest.machines.size());
      make_private_folder(place / "disks");
      copy_keys(instance, place / "keys");
      auto task = cluster.task(machine);
      manifest.machines.push_back(
          {machine, instance.spec.provider, instance.address, instance.box, part.history,
           keeper.exports_of(machine).export_copy(instance, {id, part.disks}, place / "disks", task)});
    }
  });
  write_values(manifest, session.store(), draft.path() / "values");

  box::PackedFiles files;
  for (const auto& entry : fs::recursive_directory_iterator(draft.path())) {
    if (!entry.is_regular_file()) continue;
    const auto inside = entry.path().lexically_relative(draft.path());
    manifest.digests[inside] = hex_digest_of_file(files[inside] = entry);
  }
  write_atomically(files[Manifest::file_name] = draft.path() / Manifest::file_name, manifest.text());
  auto task = cluster.task();
  box::pack(files, file, task, box::Readers::owner);
  task.say(fmt::format("Exported the snapshot '{}' of {} to {}.", name, join(names), file.string()));
  task.warn(
      "the file holds secrets: the machines' disks and login keys, and all outputs; share it only with "
      "people who may have those");
}

}  // namespace vprov::ops
