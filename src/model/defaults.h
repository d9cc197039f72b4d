#pragma once

#include "model/machine_spec.h"

// Settings that all providers read, with Vagrant's defaults.
namespace vprov {

// In seconds.
inline std::int64_t boot_timeout_of(const MachineSpec& spec) {
  return spec.vm.integer("boot_timeout", 300);
}

// Where sshd listens in the guest. `ssh` is config.ssh.
inline int guest_ssh_port(const Settings& ssh) {
  return static_cast<int>(ssh.integer("guest_port", 22));
}

}  // namespace vprov
