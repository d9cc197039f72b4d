#include "config/config.h"

#include <fmt/core.h>

#include "base/text.h"
#include "config/scratch.h"
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

// vagrant-libvirt has these, so a file that sets them is not wrong.
bool is_left_out(const std::string& name) {
  static const Names names = split(
      "boot_order cdroms channels clock_absolute clock_adjustment clock_basis clock_timers clock_timezone "
      "cpu_affinity cpu_features cpu_topology cpuaffinitiy cpuaffinity disk_address_type disk_driver_opts "
      "disks dtb features_hyperv floppies graphics_gl graphics_websocket host_device_exclude_prefixes "
      "inputs launchsecurity launchsecurity_data management_network_device "
      "management_network_driver_iommu management_network_iface_name management_network_model_type "
      "management_network_pci_bus management_network_pci_slot memballoon_pci_bus memballoon_pci_slot "
      "memory_backing memtune memtunes mgmt_attach nodeset numa_nodes password pcis "
      "qemu_args qemu_env qemu_use_agent redirdev redirdevs redirfilter redirfilters rng serials shares "
      "smartcard smartcard_dev snapshot_pool_name sysinfo system_uri usbctl_dev usbs uuid "
      "video_accel3d watchdog_dev",
      ' ');
  return is_among(name, names);
}

void report_unread_settings(const Settings& block, Reader& libvirt) {
  const auto known = libvirt.asked();
  auto& findings = libvirt.findings();
  for (const auto& [name, value, where] : libvirt.rest()) {
    if (is_left_out(name)) {
      findings.notice(
          {fmt::format("the libvirt setting '{}' is not supported, and has no effect", name), where});
    } else if (!is_among(name, known)) {
      findings.error(
          {fmt::format("unknown libvirt setting '{}'", name), where, suggest(name, known, "Remove it.")});
    } else if (const auto* assigned = block.find(name); assigned != nullptr && assigned->where == where) {
      findings.error({fmt::format("the libvirt setting '{}' is a call", name), where, "Leave out the '='."});
    } else {
      findings.error({fmt::format("the libvirt setting '{}' is not a call", name), where,
                      fmt::format("Assign it: {} = VALUE", name)});
    }
  }
}

void read_suspend_mode(Reader& libvirt, Config& config) {
  if (libvirt.choice("suspend_mode", {"pause", "managedsave"}, "pause") == "pause") return;
  config.save_on_suspend = config.shared_folders.empty() || config.daemon.is_remote();
  if (config.save_on_suspend) return;
  libvirt.notice("suspend_mode",
                 "`suspend` will only pause: QEMU cannot save a machine that has a virtiofs folder",
                 "To save it to disk, give its synced folders type: \"rsync\".");
}

}  // namespace

bool Config::needs_scsi_name(const ExtraDisk& disk) const {
  return virtualbox_names && disk_bus.empty() && disk.bus.empty() && !disk.cdrom;
}

Config read_config(const MachineSpec& spec, const fs::path& root, Findings& findings,
                   const std::optional<BoxImage>& box, const std::optional<Daemon>& daemon) {
  const auto block =
      spec.scratch ? scratch_settings(spec.settings_for("libvirt")) : spec.settings_for("libvirt");
  Reader libvirt(block, findings);
  Config config;
  config.root = root;
  config.daemon = daemon.value_or(read_daemon(libvirt));
  if (libvirt.take("default_prefix") != nullptr) config.name_prefix = libvirt.text("default_prefix");
  config.autostart = libvirt.flag("autostart");
  // What these two ask for always holds: names are unique, and cards are not limited.
  libvirt.flag("random_hostname");
  libvirt.number("nic_adapter_count");

  config.virtualbox_names = spec.standing_in;
  read_platform(libvirt, box, config);
  read_hardware(libvirt, config);
  read_devices(libvirt, config);
  read_disks(spec, root, libvirt, config);
  read_cards(spec, libvirt, config);
  read_forwards(spec, libvirt, config);
  read_boot(spec, root, libvirt, config);
  if (!config.boxless) read_folders(spec, findings, config);
  read_suspend_mode(libvirt, config);
  carry_over_virtualbox(spec, findings, config);
  report_unread_settings(block, libvirt);
  if (config.daemon.is_session()) fit_to_session(spec, libvirt, config);
  if (spec.scratch) isolate(spec, config);
  return config;
}

Config read_config(const MachineSpec& spec, const fs::path& root) {
  Findings already_reported;
  return read_config(spec, root, already_reported);
}

}  // namespace vprov::libvirt
