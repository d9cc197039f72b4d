#include "config/scratch.h"

#include <unistd.h>

#include "base/formats/digest.h"
#include "base/text.h"
#include "config/daemon/selection.h"
#include "config/reader.h"

namespace vprov::libvirt {
namespace {

bool is_felt(const std::string& name) {
  static const Names names = split(
      "clock_offset clock_timer cmd_line cpu_fallback cpu_feature cpu_mode cpu_model cputopology disk_bus "
      "disk_controller_model disk_device driver features hyperv_feature kvm_hidden machine_arch machine_type "
      "nested nic_model_type random",
      ' ');
  return is_among(name, names);
}

// Those that a step can feel go into the key in another form.
bool is_needed(const std::string& name) {
  static const Names names = split(
      "cpus emulator_path initrd kernel loader machine_virtual_size memory storage_pool_name "
      "storage_pool_path",
      ' ');
  return is_among(name, names) || is_about_daemon(name);
}

std::string content_of(const fs::path& file) {
  if (file.empty()) return {};
  // libvirt may read what the user cannot.
  return ::access(file.c_str(), R_OK) == 0 ? hex_digest_of_file(file) : file.string();
}

}  // namespace

Settings scratch_settings(Settings block) {
  // A machine's own variables go with a loader for UEFI. The scratch machine gets libvirt's.
  const bool has_variables = block.find("nvram") != nullptr;
  const auto is_left_out = [&](const auto& setting) {
    return !(is_felt(setting.name) || is_needed(setting.name)) || (has_variables && setting.name == "loader");
  };
  std::erase_if(block.values, is_left_out);
  std::erase_if(block.calls, is_left_out);
  block.values.push_back({"volume_cache", "unsafe"});  // Nothing of a build that is cut short is used.
  return block;
}

void isolate(const MachineSpec& scratch, Config& config) {
  config.disks.clear();
  config.uefi = config.uefi || scratch.settings_for("libvirt").find("nvram") != nullptr;
}

Json felt_settings_of(const MachineSpec& scratch, const fs::path& root) {
  // The real box is in the key by itself. This one tells its defaults from any setting.
  const BoxImage any_box{.memory = 999'999, .cpus = 999};
  Findings reported;
  const auto config = read_config(scratch, root, reported, any_box);
  const auto& block = scratch.settings_for("libvirt");
  std::map<std::string, Json> values;
  for (const auto& setting : block.values) {
    if (is_felt(setting.name)) values[setting.name] = setting.value;
  }
  auto felt = Json::array({values, config.memory_mib, config.cpus, config.root_size, config.uefi,
                           config.virtualbox_names, content_of(config.loader.path),
                           content_of(config.kernel.path), content_of(config.initrd.path)});
  for (const auto& call : block.calls) {
    if (is_felt(call.name)) felt.push_back(Json::array({call.name, call.arguments, call.keywords}));
  }
  for (const auto& part : config.cloud_init) {
    felt.push_back(Json::array({part.content_type, part.file_name, part.text, content_of(part.path)}));
  }
  return felt;
}

}  // namespace vprov::libvirt
