#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/formats/address.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "base/workers.h"
#include "box/format/disk.h"
#include "box/format/document.h"
#include "box/format/unpack.h"
#include "machines/addresses.h"
#include "machines/life_cycle.h"
#include "machines/snapshot_keeper.h"
#include "ops/handover/export.h"
#include "ops/handover/manifest.h"
#include "ops/snapshot.h"
#include "sdk/ssh/keys.h"
#include "state/secret_list.h"

namespace vprov::ops {
namespace {

constexpr std::uint64_t largest_value = 256 << 20;
constexpr std::uint64_t largest_key = 64 << 10;

void check_unpacked_file(const fs::path& file, const std::string& digest) {
  if (hex_digest_of_file(file) != digest) throw Error("it is damaged: a checksum is wrong");
  // QEMU would open what a disk refers to, and libvirt looks at a disk's content to tell its format.
  if (file.extension() == ".qcow2" || box::starts_like_qcow2(box::read_at(open_file(file, O_RDONLY), 0, 4))) {
    box::inspect_qcow2(file);
  }
}

Manifest read_unpacked(const fs::path& folder) {
  const auto file = folder / Manifest::file_name;
  if (!fs::is_regular_file(fs::symlink_status(file))) throw Error("it is not an exported snapshot");
  if (fs::file_size(file) > largest_value) throw Error("its list of records is too large");
  auto manifest = Manifest::parse(read_file(file));
  check_snapshot_name(manifest.name);
  auto missing = manifest.digests;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry == file || fs::is_directory(entry.symlink_status())) continue;
    const auto listed = missing.extract(entry.path().lexically_relative(folder));
    if (!listed || entry.is_symlink()) throw Error("it holds a file that it does not list");
    check_unpacked_file(entry, listed.mapped());
  }
  if (!missing.empty() || !fs::is_regular_file(folder / "values"))
    throw Error("it lacks a file that it lists");
  return manifest;
}

Manifest unpack_export(const fs::path& file, const fs::path& folder, Task& task) {
  try {
    if (!box::read_at(open_file(file, O_RDONLY), 0, 2).starts_with("\x1f\x8b"))
      throw Error("it is not an exported snapshot");
    box::unpack(file, folder, task);
    return read_unpacked(folder);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot import {}: {}", file.string(), error.problems().front().what),
                "Get the file again; 'vprov snapshot export' of this version or an earlier one writes it.");
  }
}

bool boots_alike(const std::optional<BoxImage>& one, const std::optional<BoxImage>& other) {
  if (!one || !other) return !one && !other;
  return one->format == other->format && one->uefi_only == other->uefi_only &&
         one->drives.size() == other->drives.size();
}

void check_fit(Session& session, const ExportedMachine& exported) {
  const auto index = plan::NameIndex(session.project()).find_machine(exported.name);
  if (!index) {
    throw Error(fmt::format("the snapshot has the machine '{}', which the Vagrantfile does not define",
                            exported.name),
                "Use the Vagrantfile with which it was exported.");
  }
  const auto& spec = session.project().machines[*index].spec;
  const bool exists = session.registry().exists(spec.name);
  const auto make_room = fmt::format("First run: vprov destroy {}", shell_quote(spec.name));
  if (spec.provider != exported.provider) {
    throw Error(fmt::format("the snapshot has '{}' on {}, and this project on {}", spec.name,
                            exported.provider, spec.provider),
                exists ? make_room : "Add --provider " + shell_quote(exported.provider));
  }
  if (session.cluster().provider(spec.provider).traits(spec).needs_box != exported.box.has_value() ||
      (exists && !boots_alike(session.registry().at(spec.name).instance.box, exported.box))) {
    throw Error(fmt::format("in the snapshot, '{}' has another kind of box", spec.name),
                exists ? make_room : "Use the Vagrantfile with which it was exported.");
  }
}

// Its disks may have the old one in their settings. The provider keeps it if it is free here.
void ask_for_address(Cluster& cluster, const MachineSpec& spec, const std::string& former) {
  const auto address = Address::parse(former);
  const bool is_private =
      address &&
      std::ranges::any_of(std::array{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"},
                          [&](const char* range) { return Subnet::parse(range)->contains(*address); });
  auto& machine = cluster.registry().add(spec);
  if (!is_private || !machine.instance.address.empty() || machine.instance.spec.provider != spec.provider)
    return;
  machine.instance.address = former;
  cluster.store().save(machine);
}

void store_values(const Manifest& manifest, const fs::path& file, const Store& store) {
  const auto in = open_file(file, O_RDONLY);
  Secrets secrets;
  for (std::uint64_t offset = 0; const auto& [id, size] : manifest.values) {
    const auto bytes = size <= largest_value ? box::read_at(in, offset, size) : "";
    if (hex_digest(bytes) != id) throw Error("a value in the file is damaged", "Get the file again.");
    offset += size;
    store.put_blob(bytes);
    if (manifest.listed_secrets.contains(id)) secrets.listed.insert(bytes);
    if (manifest.secret_values.contains(id)) secrets.values.insert(bytes);
  }
  add_to_secret_list(store, secrets);
}

void store_keys(const fs::path& folder, const Instance& machine) {
  std::error_code none;
  for (const auto& file : fs::directory_iterator(folder, none)) {
    if (!file.is_regular_file() || file.file_size() > largest_key)
      throw Error("a key in the file is damaged");
    const auto key = read_file(file);
    const auto own = ssh::private_key_file(machine);
    if (fs::exists(own) && read_file(own) == key) continue;
    write_atomically(ssh::imported_keys_folder(machine.folder) / hex_digest(key).substr(0, 12), key);
  }
}

// A machine that is being created counts for nothing, and the next command clears it away.
void add_snapshot(Session& session, const Manifest& manifest, const fs::path& folder,
                  const std::vector<std::string>& fresh) {
  auto& cluster = session.cluster();
  Snapshot snapshot{.name = manifest.name, .taken = manifest.taken};
  for (const auto& exported : manifest.machines) snapshot.machines.push_back(exported.name);
  const auto index_of = [&](const std::string& name) {
    return std::ranges::find(snapshot.machines, name) - snapshot.machines.begin();
  };
  const auto enter_phase = [&](MachineState::Phase phase) {
    for (const auto& name : fresh) {
      auto& machine = cluster.registry().at(name);
      machine.instance.box = manifest.machines.at(index_of(name)).box;
      machine.phase = phase;
      cluster.store().save(machine);
    }
  };

  SnapshotKeeper keeper(cluster);
  for (const auto& name : snapshot.machines) keeper.exports_of(name);
  enter_phase(MachineState::Phase::creating);
  store_values(manifest, folder / "values", cluster.store());
  keeper.add(snapshot, [&](const std::string& name, const std::string& id) {
    const auto& exported = manifest.machines.at(index_of(name));
    const auto place = folder / std::to_string(index_of(name));
    auto& instance = cluster.registry().at(name).instance;
    auto task = cluster.task(name);
    make_private_folder(place / "disks");
    store_keys(place / "keys", instance);
    try {
      return SnapshotPart{exported.history, keeper.exports_of(name).import_copy(instance, exported.disks,
                                                                                place / "disks", id, task)};
    } catch (const Json::exception&) {
      throw Error("the file's notes on its disks are not as vprov writes them");
    }
  });
  enter_phase(MachineState::Phase::starting);
}

}  // namespace

void import_snapshot(Session& session, const fs::path& file, bool replaces) {
  if (!fs::is_regular_file(file))
    throw Error(fmt::format("there is no file {}", file.string()),
                "Name a file that 'vprov snapshot export' has written.");
  session.lock();
  prepare_run(session);
  session.listen_for_interrupts();
  auto& cluster = session.cluster();
  auto task = cluster.task();
  const TemporaryFolder unpacked(SnapshotKeeper(cluster).transfer_folder());
  const auto manifest = unpack_export(file, unpacked.path(), task);

  std::vector<std::string> names;
  std::vector<std::string> fresh;
  for (const auto& exported : manifest.machines) {
    check_fit(session, exported);
    names.push_back(exported.name);
    if (!cluster.registry().exists(exported.name)) fresh.push_back(exported.name);
  }
  if (!replaces && std::ranges::count(list_snapshots(session, {}), manifest.name, &Snapshot::name) > 0) {
    throw Error(fmt::format("there is already a snapshot '{}'", manifest.name), "Replace it with --force.");
  }
  session.frontend().machines_chosen(names);

  std::vector<const MachineSpec*> specs;
  for (const auto& machine : session.project().machines) {
    const auto& name = machine.spec.name;
    if (cluster.registry().find(name) != nullptr || std::ranges::count(names, name) > 0)
      specs.push_back(&machine.spec);
  }
  try {
    for (const auto* spec : specs) {
      const auto exported = std::ranges::find(manifest.machines, spec->name, &ExportedMachine::name);
      if (exported != manifest.machines.end()) ask_for_address(cluster, *spec, exported->address);
    }
    machines::reserve_addresses(cluster, specs);
    add_snapshot(session, manifest, unpacked.path(), fresh);
  } catch (...) {
    problems_of([&] {
      for (const auto& name : fresh) {
        if (cluster.registry().exists(name)) machines::destroy(cluster, name);
      }
      machines::collect_garbage(cluster);
    });
    throw;
  }

  for (const auto& exported : manifest.machines) {
    const auto& address = cluster.registry().at(exported.name).instance.address;
    if (address == exported.address) continue;
    cluster.task(exported.name)
        .warn(fmt::format("its address was {} and is now {}; after the restore, 'vprov sync' repeats the "
                          "steps that read it",
                          exported.address, address));
  }
  task.say(fmt::format("Imported the snapshot '{}' of {}. To bring it up, run: vprov snapshot restore {}",
                       manifest.name, join(names), shell_quote(manifest.name)));
}

}  // namespace vprov::ops
