// What kind of computer a box needs, where the file does not say.
#include <fmt/core.h>

#include <algorithm>

#include "base/formats/architecture.h"
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

// Enough for dnf, which is killed in libvirt's usual 512 MiB.
constexpr int roomy_mib = 2048;

const std::string& host_processor(const Config& config) {
  return config.daemon.processor.empty() ? host_machine_name() : config.daemon.processor;
}

const std::string& processor_of(const Config& config) {
  return config.architecture.empty() ? host_processor(config) : config.architecture;
}

bool runs_natively(const std::string& processor, const Config& config) {
  return processor == host_processor(config) || (processor == "i686" && host_processor(config) == "x86_64");
}

std::string processor_for(const std::string& box_architecture) {
  return box_architecture == "i386" ? "i686" : machine_name_of(box_architecture);
}

bool uses_dnf(const std::string& box_name) {
  return std::ranges::any_of(Names{"alma", "centos", "fedora", "oracle", "rhel", "rocky"},
                             [&](const auto& word) { return box_name.find(word) != std::string::npos; });
}

void follow_box(const BoxImage& box, Config& config) {
  if (box.memory > 0) {
    config.memory_mib = static_cast<int>(box.memory);
  } else if (box.format == BoxImage::Format::cloud_image || uses_dnf(box.name)) {
    config.memory_mib = roomy_mib;
  }
  if (box.cpus > 0) config.cpus = box.cpus;
  if (const auto processor = processor_for(box.architecture); !runs_natively(processor, config)) {
    config.architecture = processor;
  }
  config.uefi = box.uefi_only;
}

}  // namespace

bool Config::is_x86() const {
  return is_among(processor_of(*this), {"x86_64", "i686"});
}

bool Config::is_arm() const {
  return processor_of(*this) == "aarch64";
}

void read_platform(Reader& libvirt, const std::optional<BoxImage>& box, Config& config) {
  if (box) follow_box(*box, config);
  config.architecture = libvirt.text("machine_arch", config.architecture);
  config.driver = libvirt.choice("driver", {"kvm", "qemu"}, config.driver);
  if (!runs_natively(processor_of(config), config)) {
    if (config.driver == "kvm" && libvirt.take("driver") != nullptr) {
      libvirt.notice("driver",
                     fmt::format("KVM cannot run {} on this host, so it is emulated", config.architecture));
    }
    config.driver = "qemu";
  }
  const bool has_own_firmware = libvirt.take("loader") != nullptr;
  config.uefi = (config.uefi || config.is_arm()) && !has_own_firmware;
  // Some distributions offer UEFI for no other kind of PC.
  const auto* usual = config.is_arm() ? "virt" : config.uefi && config.is_x86() ? "q35" : "";
  config.machine_type = libvirt.text("machine_type", usual);
}

}  // namespace vprov::libvirt
