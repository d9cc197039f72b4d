#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/environment.h"
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

constexpr std::uint64_t gibibyte = 1 << 30;
const char* const no_floppies = "floppy disks are not supported on libvirt; this one is left out";

std::vector<Xml::Attribute> read_disk_driver(Reader& options) {
  std::vector<Xml::Attribute> driver;
  for (const auto* name : {"cache", "io", "copy_on_read", "discard", "detect_zeroes"}) {
    driver.push_back({name, options.text(name)});
  }
  return driver;
}

// The bus that the file chose, by name or through a device such as "sdb".
std::string read_bus(Reader& options, const std::string& name, const std::string& target) {
  std::string implied;
  if (target.starts_with("vd")) implied = "virtio";
  if (target.starts_with("sd")) implied = "scsi";
  if (target.starts_with("hd")) implied = "ide";
  return options.choice(name, {"virtio", "scsi", "sata", "ide"}, implied);
}

ExtraDisk read_cdrom(Reader& options, const fs::path& root) {
  ExtraDisk disk{.path = expand_path(options.required("path"), root),
                 .format = options.text("type", "raw"),
                 .target = options.text("dev"),
                 .cdrom = true,
                 .where = options.where()};
  disk.bus = read_bus(options, "bus", disk.target);
  return disk;
}

// Only disks with nothing else to go by are counted, so that adding another kind swaps none.
std::string next_unnamed_key(const Config& config) {
  const auto count = std::ranges::count_if(
      config.disks, [](const ExtraDisk& disk) { return disk.key.starts_with("extra"); });
  return fmt::format("extra{}", count + 1);
}

ExtraDisk read_storage(Reader& options, const Config& config) {
  ExtraDisk disk{.path = options.text("path"),
                 .pool = options.text("pool", config.pool),
                 .size = options.size("size", gibibyte, 10 * gibibyte),
                 .target = options.text("device"),
                 .allow_existing = options.flag("allow_existing"),
                 .shareable = options.flag("shareable"),
                 .driver = read_disk_driver(options),
                 .where = options.where()};
  disk.key = disk.target.empty() && disk.path.empty() ? next_unnamed_key(config) : disk.target;
  disk.format = options.choice("type", {"qcow2", "raw"}, disk.shareable ? "raw" : "");
  disk.bus = read_bus(options, "bus", disk.target);
  if (disk.bus.empty()) disk.bus = "virtio";
  disk.details = {text_element("serial", options.text("serial")), text_element("wwn", options.text("wwn"))};
  if (disk.shareable && disk.format != "raw") {
    options.error("type", "machines cannot share a qcow2 disk without ruining it", "Use type: \"raw\".");
  }
  if (!disk.path.starts_with('/') && disk.path.find('/') != std::string::npos) {
    options.error("path", fmt::format("'{}' is not the name of a volume", disk.path),
                  "Give a name without slashes, or the absolute path of an existing disk.");
  }
  return disk;
}

// `config.vm.disk`
void read_vagrant_disk(const Disk& given, const fs::path& root, Findings& findings, Config& config) {
  Reader options(given.options, findings, "libvirt__");
  if (given.type == "floppy") {
    options.notice("", no_floppies);
    return;
  }
  ExtraDisk disk{.key = "disk-" + options.text("name"),
                 .path = options.text("file"),
                 .pool = config.pool,
                 .size = options.size("size", 1),
                 .cdrom = given.type == "dvd",
                 .where = options.where()};
  options.take("id");
  if (!disk.path.empty()) disk.path = expand_path(disk.path, root);
  if (disk.cdrom) disk.format = "raw";
  if (options.flag("primary") && !disk.cdrom) {
    config.root_size = std::max(config.root_size, disk.size);
  } else if (disk.path.empty() && (disk.cdrom || disk.size == 0)) {
    options.error("", fmt::format("this {} needs a {}", given.type, disk.cdrom ? "file:" : "size:"));
  } else {
    config.disks.push_back(disk);
  }
  options.report_rest("option of a disk");
}

void reject_repeated_disks(const Config& config, Findings& findings) {
  std::set<std::string> keys{config.disk_target};
  for (const auto& disk : config.disks) {
    if (disk.key.empty() || keys.insert(disk.key).second) continue;
    findings.error(
        {"the machine already has a disk with this device or name", disk.where, "Choose another."});
  }
}

}  // namespace

void read_disks(const MachineSpec& spec, const fs::path& root, Reader& libvirt, Config& config) {
  config.pool = libvirt.text("storage_pool_name", config.pool);
  config.pool_path = libvirt.text("storage_pool_path");
  config.root_size = libvirt.size("machine_virtual_size", gibibyte);
  config.disk_target = libvirt.text("disk_device");
  config.disk_bus = read_bus(libvirt, "disk_bus", config.disk_target);
  config.scsi_model = libvirt.text("disk_controller_model", config.scsi_model);
  config.disk_driver = {{"cache", libvirt.text("volume_cache")}};
  libvirt.each_call("disk_driver",
                    [&](Reader& options, const Json&) { config.disk_driver = read_disk_driver(options); });

  libvirt.each_call("storage", [&](Reader& options, const Json& arguments) {
    const auto device = options.text("device");
    if (arguments.empty() || arguments[0] != "file") {
      options.error("", "'storage' takes :file first", "For example: storage :file, size: \"20G\"");
    } else if (device == "floppy") {
      options.take("path");
      options.notice("", no_floppies);
    } else {
      config.disks.push_back(device == "cdrom" ? read_cdrom(options, root) : read_storage(options, config));
    }
  });
  for (const auto& disk : spec.disks) read_vagrant_disk(disk, root, libvirt.findings(), config);
  reject_repeated_disks(config, libvirt.findings());
}

}  // namespace vprov::libvirt
