#pragma once

#include <string>
#include <vector>

#include "config/net/network_plan.h"
#include "sdk/ssh/ssh.h"

namespace vprov::libvirt {

// The kind of disk controller and network card.
enum class Devices { untried, emulated, virtio };

// What the provider keeps in Instance::notes.
struct Notes {
  std::string uri;  // The daemon that has the machine. Empty: it has never been given an address.
  std::vector<Attachment> attachments;
  std::string definition;              // A digest of the XML that libvirt was last given.
  Devices devices = Devices::untried;  // Those that the guest has been seen to boot with.
  std::string disks;                   // The set of volumes in use. See disk_set_prefix().
  bool eth_names = false;              // vprov names its cards eth0, eth1 and so on.

  static Notes of(const Instance& machine);
  static std::string uri_of(const Instance& machine) { return machine.notes.value("uri", ""); }
  void store_in(Instance& machine) const;
};

// Its management address.
ssh::Target direct_ssh_target(const Instance& machine, const fs::path& root);
// How the guest is reached, by vprov and by others.
ssh::Target ssh_target(const Instance& machine, const Daemon& daemon, const fs::path& root);

}  // namespace vprov::libvirt
