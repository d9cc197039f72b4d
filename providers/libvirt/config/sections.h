#pragma once

#include "config/config.h"
#include "config/reader.h"

// The parts of read_config. `libvirt` reads the provider block.
namespace vprov::libvirt {

Daemon read_daemon(Reader& libvirt);
// Next: it sets the defaults of the others.
void read_platform(Reader& libvirt, const std::optional<BoxImage>& box, Config& config);
void read_hardware(Reader& libvirt, Config& config);
void read_devices(Reader& libvirt, Config& config);
void read_disks(const MachineSpec& spec, const fs::path& root, Reader& libvirt, Config& config);
void read_cards(const MachineSpec& spec, Reader& libvirt, Config& config);
void read_forwards(const MachineSpec& spec, Reader& libvirt, Config& config);
// After the disks, cards and forwards.
void read_boot(const MachineSpec& spec, const fs::path& root, Reader& libvirt, Config& config);
void read_folders(const MachineSpec& spec, Findings& findings, Config& config);
void carry_over_virtualbox(const MachineSpec& spec, Findings& findings, Config& config);
// Last.
void fit_to_session(const MachineSpec& spec, Reader& libvirt, Config& config);

}  // namespace vprov::libvirt
