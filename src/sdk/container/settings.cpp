#include "sdk/container/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/json_pointer.h"
#include "base/text.h"

namespace vprov::container {
namespace {

// The first wins.
constexpr std::array vm_providers{"libvirt", "virtualbox"};

// Empty if a container can do without it.
std::string_view hardware_in_libvirt(const std::string& name, const Json& arguments) {
  if (name == "storage") return "an extra disk or a CD";
  if (name == "kernel" || name == "initrd" || name == "cmd_line") return "a kernel of its own";
  if (name == "pci" || name == "usb" || name == "tpm_model" || name == "tpm_path") return "a VM's devices";
  if (name != "boot" || member(arguments, "/0") == "hd") return {};
  return member(arguments, "/0") == "cdrom" ? "a boot from CD" : "a network boot";
}

std::string_view hardware_in_customize(const Json& command) {
  const auto has = [&](const char* flag, const char* value) {
    const auto found = std::find(command.begin(), command.end(), flag);
    return found != command.end() && std::next(found) != command.end() && *std::next(found) == value;
  };
  const auto name = text_at(command, "/0");
  if (name == "createhd" || name == "createmedium") return "an extra disk";
  if (name == "storageattach" && !has("--medium", "none") && !has("--medium", "emptydrive") &&
      std::find(command.begin(), command.end(), "--medium") != command.end()) {
    return "an extra disk or a CD";
  }
  return name == "modifyvm" && has("--boot1", "net") ? "a network boot" : "";
}

// The block's `memory` and `cpus` hold what such a command says.
bool sets_only_sizes(const Json& command) {
  return text_at(command, "/0") == "modifyvm" &&
         std::none_of(command.begin(), command.end(), [](const Json& word) {
           return word.is_string() && word.get<std::string>().starts_with("--") && word != "--memory" &&
                  word != "--cpus";
         });
}

// The Vagrantfile in the user's home, which has an absolute path, is for the VMs of all projects.
void check_vm_block(const std::string& provider, const Settings& block, Findings& findings) {
  std::vector<std::string> unused;
  const auto note = [&](const std::string& name, std::string_view hardware, const Location& where) {
    if (where.file.starts_with('/') || name == "memory" || name == "cpus") return;
    if (!hardware.empty()) return refuse_hardware(hardware, where, findings);
    if (std::ranges::count(unused, name) == 0) unused.push_back(name);
  };
  const bool is_libvirt = provider == "libvirt";
  for (const auto& [name, value, where] : block.values) {
    note(name, is_libvirt && value != Json("") ? hardware_in_libvirt(name, {}) : "", where);
  }
  for (const auto& [name, arguments, keywords, where] : block.calls) {
    if (is_libvirt || name != "customize" || arguments.empty()) {
      note(name, is_libvirt ? hardware_in_libvirt(name, arguments) : "", where);
    } else if (!sets_only_sizes(arguments.back())) {
      note(name, hardware_in_customize(arguments.back()), where);
    }
  }
  if (unused.empty()) return;
  findings.notice(
      {fmt::format("for {} only, with no meaning in a container: {}", provider, join(unused)), block.where});
}

}  // namespace

std::string keep_only(const std::string& text, std::string_view allowed) {
  std::string kept;
  for (const char c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      kept += c;
    } else if (!kept.empty()) {
      kept += allowed.find(c) == std::string_view::npos ? '-' : c;
    }
  }
  return kept;
}

std::string hostname_for(const std::string& machine) {
  auto name = keep_only(machine, "").substr(0, 63);
  name.erase(name.find_last_not_of('-') + 1);
  return name.empty() ? "machine" : name;
}

bool names_no_image(const MachineSpec& spec) {
  const auto& docker = spec.settings_for("docker");
  return std::ranges::none_of(image_settings, [&](const char* name) {
    const auto* setting = docker.find(name);
    return setting != nullptr && setting->value != Json("");
  });
}

bool names_only_a_box(const MachineSpec& spec) {
  return spec.vm.find("box") != nullptr && names_no_image(spec);
}

void report_other_options(const Settings& options, const std::vector<std::string>& honoured,
                          std::string_view noun, const Engine& engine, Findings& findings) {
  for (const auto& [name, value, where] : options.values) {
    const bool ours = name.starts_with(engine.provider + "_");
    const bool scoped = name.find("__") != std::string::npos;
    if (std::ranges::find(honoured, name) != honoured.end() || (scoped && !ours)) continue;
    const auto nearest = suggest(name, honoured);
    if (ours || !nearest.empty()) {
      findings.error({fmt::format("unknown {} option '{}'", noun, name), where,
                      nearest.empty() ? "Remove it." : nearest});
    } else {
      findings.notice(
          {fmt::format("the {} option '{}' has no effect on {}", noun, name, engine.title), where});
    }
  }
}

void refuse_hardware(std::string_view what, const Location& where, Findings& findings) {
  findings.error({fmt::format("a container cannot have {}", what), where,
                  "Run this machine as a VM, with --provider libvirt, or remove the line."});
}

void check_vm_blocks(const MachineSpec& spec, Findings& findings) {
  for (const char* provider : vm_providers) check_vm_block(provider, spec.settings_for(provider), findings);
}

void check_cloud_init(const MachineSpec& spec, Findings& findings) {
  for (const auto& call : spec.vm.calls) {
    if (call.name != "cloud_init") continue;
    if (names_no_image(spec)) {
      refuse_hardware("cloud-init", call.where, findings);
    } else {
      findings.notice({"config.vm.cloud_init has no effect in a container", call.where});
    }
  }
}

const Setting* size_for_vm(const MachineSpec& spec, const char* name) {
  const Setting* at_home = nullptr;
  for (const char* provider : vm_providers) {
    const auto* setting = spec.settings_for(provider).find(name);
    if (setting != nullptr && !setting->where.file.starts_with('/')) return setting;
    if (at_home == nullptr) at_home = setting;
  }
  return at_home;
}

}  // namespace vprov::container
