#include "engine/snapshots/box_maker.h"

#include <fmt/core.h>

#include "config/names.h"
#include "engine/machine/machine.h"
#include "engine/storage/volume_copy.h"
#include "sdk/guest/hand_over.h"

namespace vprov::libvirt {
namespace {

Instance box_maker_of(const Instance& machine) {
  Instance maker{.spec = {.name = machine.spec.name + " (package)",
                          .provider = machine.spec.provider,
                          .where = machine.spec.where,
                          .vm = machine.spec.vm,
                          .ssh = machine.spec.ssh,
                          .providers = machine.spec.providers},
                 .box = machine.box,
                 .folder = machine.folder / "box-maker",
                 .today = machine.today};
  std::erase_if(maker.spec.vm.calls, [](const Call& call) { return call.name == "cloud_init"; });
  for (auto& [provider, block] : maker.spec.providers) {
    std::erase_if(block.calls,
                  [](const Call& call) { return call.name == "storage" || call.name == "customize"; });
    std::erase_if(block.values,
                  [](const Setting& value) { return value.name == "autostart" || value.name == "nvram"; });
  }
  const auto notes = Notes::of(machine);
  Notes{.uri = notes.uri, .attachments = {notes.attachments.at(0)}, .devices = notes.devices}.store_in(maker);
  return maker;
}

// What the first box said of itself in other ways than through its Vagrantfile.
std::vector<std::string> settings_of_box(const Instance& machine) {
  Findings none;
  const auto own = read_config({}, {}, none, machine.box);
  std::vector<std::string> lines;
  if (own.memory_mib != Config().memory_mib)
    lines.push_back(fmt::format("provider.memory = {}", own.memory_mib));
  if (own.cpus != Config().cpus) lines.push_back(fmt::format("provider.cpus = {}", own.cpus));
  if (Notes::of(machine).devices == Devices::emulated) {
    lines.insert(lines.end(), {R"(provider.disk_bus = "sata")", R"(provider.nic_model_type = "e1000")"});
  }
  if (own.uefi) {
    lines.insert(lines.end(),
                 {"# It boots by UEFI, which vprov sees by itself.",
                  "firmware = %w[ovmf/OVMF.fd qemu/OVMF.fd edk2/x64/OVMF.4m.fd edk2/ovmf/OVMF_CODE.fd].map { "
                  "|name| \"/usr/share/#{name}\" }",
                  "provider.loader = firmware.find { |file| File.exist?(file) } unless defined?(Vprov)"});
  }
  return lines;
}

}  // namespace

BoxParts run_box_maker(Daemons& daemons, const Owner& owner, const Instance& machine, const fs::path& folder,
                       Task& task) {
  const auto maker = box_maker_of(machine);
  make_private_folder(maker.folder);
  for (const auto* keys : {"private_key", "ssh"}) {
    if (fs::exists(machine.folder / keys))
      fs::copy(machine.folder / keys, maker.folder / keys, fs::copy_options::recursive);
  }

  const auto notes = Notes::of(machine);
  const auto pool =
      Pool::open(daemons.connect(machine), read_config(machine.spec, owner.root).pool, {}, task);
  const auto prefix = machine_volume_prefix(owner.id, maker.spec.name);
  BoxParts parts{.settings = settings_of_box(machine)};
  for (std::size_t drive = 0; drive < machine.box->drives.size(); ++drive) {
    const auto name = fmt::format("box{}.qcow2", drive);
    const auto own = pool.find(disk_set_prefix(owner.id, machine.spec.name, notes.disks) + name);
    if (!own)
      throw Error("the machine's disks are gone from their pool",
                  "Restore a snapshot, or destroy the machine.");
    parts.drives.push_back({folder / name, own.info().capacity});
    pool.create({prefix + name, own.info().capacity, "qcow2", own.path()});
  }

  task.say("resetting the identity of a copy");
  Machine booted(daemons, owner, maker, task);
  booted.define();
  booted.start(Machine::Folders::leave);
  prepare_for_others(
      *ssh::connect(booted.target()),
      machine.box->format == BoxImage::Format::cloud_image ? CloudInit::seeded : CloudInit::absent, task);
  booted.halt(Halt::graceful);
  for (const auto& drive : parts.drives) {
    const auto name = fs::path(drive.file).filename().string();
    download_flattened(pool, prefix + name, fmt::format("{}flat+{}", prefix, name), drive.file, task);
  }
  return parts;
}

void remove_box_maker(Daemons& daemons, const Owner& owner, const Instance& machine, Task& task) {
  if (!fs::exists(machine.folder / "box-maker")) return;
  const auto maker = box_maker_of(machine);
  Machine(daemons, owner, maker, task).destroy();
  fs::remove_all(maker.folder);
}

}  // namespace vprov::libvirt
