#pragma once

#include <string>
#include <vector>

#include "config/config.h"
#include "config/net/network_plan.h"

namespace vprov::libvirt {

// What had to be looked up or made before a machine could be defined.
struct DomainParts {
  struct File {
    std::string path;
    std::string format;
    bool keeps_owner = false;  // QEMU can read it as it is, so libvirt must not give it to QEMU's user.
  };
  struct Share {
    std::string source;
    std::string tag;
    std::string socket;  // Where vprov has virtiofsd listen. Empty: libvirt starts it.
  };
  struct HostDevice {
    std::string name;
    bool is_bridge = false;
  };

  std::string project;
  std::string machine;
  std::string name;
  std::vector<std::string> overlays;
  std::vector<File> disks;  // One for each of Config::disks.
  std::string seed;         // Empty: none.
  std::string spacer;       // A blank disk, for one that Config::needs_scsi_name.
  std::string uefi_variables;
  std::string loader;  // These three as QEMU can reach them.
  std::string kernel;
  std::string initrd;
  std::vector<Attachment> attachments;
  std::map<std::size_t, HostDevice> host_devices;  // By card.
  std::vector<Share> shares;                       // By virtiofs.
  std::string share_program;
  fs::path socket_folder;  // For the cards of a session daemon's machine.

  // A guest from VirtualBox finds its cards in the slots that it knows, and so under the same names.
  bool virtualbox_slots = false;
  // SATA and e1000, unless the file says otherwise, for a guest that may lack virtio drivers.
  bool emulated_devices = false;
};

std::string domain_xml(const Config& config, const DomainParts& parts);

}  // namespace vprov::libvirt
