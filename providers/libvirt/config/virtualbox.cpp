// What a file says only to VirtualBox, as far as it means something on libvirt.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

// A `customize` line: a VBoxManage command and its "--name value" pairs.
struct Customization {
  std::string command;
  Settings options;
};

Customization parse_customization(const Call& call) {
  Customization result{.options = {.where = call.where}};
  if (call.arguments.empty() || !call.arguments.back().is_array()) return result;
  auto& values = result.options.values;
  for (const auto& word : call.arguments.back()) {
    const auto text = word.is_string() ? word.get<std::string>() : word.dump();
    if (result.command.empty()) {
      result.command = text;
    } else if (text.starts_with("--")) {
      const auto equals = text.find('=');
      const auto value = equals == std::string::npos ? Json() : Json(text.substr(equals + 1));
      values.push_back({text.substr(0, equals), value, call.where});
    } else if (!values.empty() && values.back().value.is_null()) {
      values.back().value = word;
    }
  }
  return result;
}

// The Vagrantfiles of boxes and of the user's home are named by absolute paths.
bool is_in_project(const Location& where) {
  return !where.file.starts_with('/');
}

class CarryOver {
 public:
  CarryOver(const MachineSpec& spec, Findings& findings, Config& config)
      : spec_(spec), findings_(findings), config_(config) {}

  void run() {
    Reader block(spec_.settings_for("virtualbox"), findings_);
    carry_number(block, "memory", config_.memory_mib);
    carry_number(block, "cpus", config_.cpus);
    for (const auto& call : block.take_calls("customize")) customize(parse_customization(call));
    for (const auto& setting : block.rest()) meaningless(setting.name, setting.where);
    for (const auto& [file, disk] : unattached_) meaningless("a disk that is never attached", disk.where);

    carry_disks();
    for (const auto& [where, names] : meaningless_) {
      findings_.notice({"for VirtualBox only, with no meaning on libvirt: " + join(names), where});
    }
  }

 private:
  void customize(const Customization& line) {
    Reader options(line.options, findings_);
    if (line.command == "modifyvm") {
      // The block's `memory` and `cpus` already hold these.
      options.take("--memory");
      options.take("--cpus");
      for (const auto& option : options.rest()) meaningless(option.name, option.where);
    } else if (line.command == "createhd" || line.command == "createmedium") {
      const auto file = options.text("--filename");
      unattached_[medium_name(file)] = {
          .key = "virtualbox-" + fs::path(medium_name(file)).filename().string(),
          .pool = config_.pool,
          .size = options.size("--size", 1 << 20, options.size("--sizebyte", 1)),
          .where = options.where()};
    } else if (line.command != "storageattach" || !attach(options.text("--medium"))) {
      meaningless(line.command.empty() ? "customize" : line.command, options.where());
    } else if (options.text("--mtype") == "shareable") {
      findings_.notice({"--mtype shareable is not carried over: each machine gets a disk of its own",
                        options.where(),
                        "Share one with libvirt.storage :file, path: NAME, shareable: true."});
    }
  }

  // VBoxManage adds the extension if it is missing.
  static std::string medium_name(fs::path file) {
    if (is_among(file.extension(), {".vdi", ".vmdk", ".vhd"})) file.replace_extension();
    return file.lexically_normal();
  }

  bool attach(const std::string& file) {
    const fs::path name = medium_name(file);
    auto made = unattached_.find(name);
    // One path may have been written in two ways.
    if (made == unattached_.end()) {
      made = std::ranges::find_if(unattached_, [&](const auto& entry) {
        return fs::path(entry.first).filename() == name.filename();
      });
    }
    if (made == unattached_.end()) return false;
    auto disk = std::move(unattached_.extract(made).mapped());
    if (disk.size == 0) return false;
    while (std::ranges::count(attached_, disk.key, &ExtraDisk::key) > 0) disk.key += "-again";
    attached_.push_back(std::move(disk));
    return true;
  }

  void carry_number(Reader& block, const std::string& name, int& number) {
    if (block.take(name) == nullptr) return;
    const auto where = block.where(name);
    const auto& libvirt = spec_.settings_for("libvirt");
    const auto* own = libvirt.find(name);
    if (own != nullptr && (is_in_project(own->where) || !is_in_project(where))) return;
    if (name == "cpus" && std::ranges::count(libvirt.calls, "cputopology", &Call::name) > 0) return;
    number = block.number(name, number);
    carried(name == "cpus" ? counted(number, "CPU") : fmt::format("{} MiB of memory", number), where);
  }

  void carry_disks() {
    if (std::ranges::count(spec_.settings_for("libvirt").calls, "storage", &Call::name) > 0) return;
    for (const auto& disk : attached_) {
      config_.disks.push_back(disk);
      carried(fmt::format("a disk of {} MiB", disk.size >> 20), disk.where);
    }
  }

  void carried(const std::string& what, const Location& where) {
    findings_.notice({"carried over from VirtualBox: " + what, where});
  }

  void meaningless(const std::string& name, const Location& where) {
    if (!is_in_project(where)) return;
    if (meaningless_.empty() || meaningless_.back().first != where) meaningless_.emplace_back(where, Names{});
    if (auto& names = meaningless_.back().second; !is_among(name, names)) names.push_back(name);
  }

  const MachineSpec& spec_;
  Findings& findings_;
  Config& config_;
  std::map<std::string, ExtraDisk> unattached_;
  std::vector<ExtraDisk> attached_;
  std::vector<std::pair<Location, Names>> meaningless_;
};

}  // namespace

void carry_over_virtualbox(const MachineSpec& spec, Findings& findings, Config& config) {
  CarryOver(spec, findings, config).run();
}

}  // namespace vprov::libvirt
