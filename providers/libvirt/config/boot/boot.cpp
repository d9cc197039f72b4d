// What a machine boots from, and what it is told as it does.
#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

BootFile read_boot_file(Reader& libvirt, const std::string& name, const fs::path& root) {
  const auto path = libvirt.text(name);
  return {path.empty() ? "" : expand_path(path, root).string(), libvirt.where(name)};
}

BootDevice read_boot_device(Reader& options, const Json& arguments, const Config& config) {
  if (auto network = options.text("network"); !network.empty()) {
    const auto is_on_it = [&](const Card& card) { return card.network.name == network; };
    if (std::ranges::any_of(config.cards, is_on_it)) return {"network", network};
    options.notice("", fmt::format("no card is on the network '{}', so the machine boots from any", network));
    return {"network"};
  }
  BootDevice device{arguments.empty() || !arguments[0].is_string() ? "" : arguments[0].get<std::string>()};
  if (!is_among(device.kind, {"hd", "network", "cdrom"})) {
    options.error("", "'boot' takes \"hd\", \"network\" or \"cdrom\"");
  }
  return device;
}

// The language has checked these.
void read_cloud_init(const MachineSpec& spec, const fs::path& root, Findings& findings, Config& config) {
  Reader(spec.vm, findings).each_call("cloud_init", [&](Reader& options, const Json&) {
    const auto path = options.text("path");
    config.cloud_init.push_back({options.text("content_type"), options.text("content_disposition_filename"),
                                 options.text("inline"), path.empty() ? "" : expand_path(path, root),
                                 options.where()});
  });
}

// vprov does not log in to such a machine, so nothing works that needs a login.
void go_without_box(const MachineSpec& spec, Reader& libvirt, Config& config) {
  config.boxless = true;
  config.attach_management = libvirt.flag("mgmt_attach", true);
  // An installer's CD comes second, so that the installed system boots the next time.
  if (config.boot_order.empty()) config.boot_order = {{"hd"}, {"cdrom"}};
  if (const auto size = std::exchange(config.root_size, 0); size != 0) {
    if (std::ranges::all_of(config.disks, &ExtraDisk::cdrom) ||
        libvirt.take("machine_virtual_size") == nullptr) {
      config.disks.insert(config.disks.begin(), {.key = "primary", .pool = config.pool, .size = size});
    } else {
      libvirt.notice("machine_virtual_size", "'machine_virtual_size' has no effect without a box");
    }
  }
  auto& findings = libvirt.findings();
  for (const auto& port : std::exchange(config.forwards, {})) {
    findings.notice({"a machine without a box has no forwarded ports", port.where,
                     config.daemon.has_networks() ? "Use its own address, which the host can reach." : ""});
  }
  for (const auto& folder : spec.folders) {
    if (folder.options.where.line == 0) continue;
    findings.notice({"a machine without a box has no synced folders", folder.options.where});
  }
}

}  // namespace

void read_boot(const MachineSpec& spec, const fs::path& root, Reader& libvirt, Config& config) {
  config.nvram = libvirt.text("nvram");
  config.loader = read_boot_file(libvirt, "loader", root);
  config.kernel = read_boot_file(libvirt, "kernel", root);
  config.initrd = read_boot_file(libvirt, "initrd", root);
  config.kernel_options = libvirt.text("cmd_line");
  libvirt.each_call("boot", [&](Reader& options, const Json& arguments) {
    config.boot_order.push_back(read_boot_device(options, arguments, config));
  });
  read_cloud_init(spec, root, libvirt.findings(), config);

  const bool boots_otherwise = !config.boot_order.empty() || !config.kernel.path.empty() ||
                               std::ranges::any_of(config.disks, &ExtraDisk::cdrom);
  if (spec.vm.find("box") == nullptr && boots_otherwise) go_without_box(spec, libvirt, config);
}

}  // namespace vprov::libvirt
