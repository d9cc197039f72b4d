#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/settings.h"

namespace vprov {

struct Network {
  std::string type;  // "private_network", "public_network" or "forwarded_port"
  Settings options;  // As written: `ip`, `libvirt__mtu`, `guest`, `host`...
};

// An enabled synced folder.
struct SyncedFolder {
  std::string host;  // Absolute.
  std::string guest;
  Settings options;  // As written. The implicit /vagrant has none, and no line.
};

struct Disk {
  std::string type;  // "disk", "dvd" or "floppy"
  Settings options;  // `size` is in bytes.
};

// What the plugins hostmanager and hosts add to /etc/hosts.
struct EtcHosts {
  std::vector<std::string> aliases;      // Further names by which all machines know this one.
  std::vector<std::string> extra_lines;  // "ADDRESS NAME...", in this machine alone.
};

// What a provider needs to know of a machine: all but its steps. The state stores it, so that a machine
// outlives its lines in the file.
struct MachineSpec {
  std::string name;
  std::string provider;
  Location where;
  Settings vm;                    // config.vm's plain settings: `hostname`, `box`, `boot_timeout`...
  Settings ssh;                   // config.ssh
  std::vector<Network> networks;  // Without Vagrant's implicit forward for SSH.
  std::vector<SyncedFolder> folders;
  std::vector<Disk> disks;
  EtcHosts etc_hosts;
  std::map<std::string, Settings> providers;  // Every provider block, chosen or not.
  bool standing_in = false;  // Its provider stands in for VirtualBox, whose `override` blocks so apply.
  bool scratch = false;      // It is there to build the image of a cached stage. See sdk/stage_images.h.

  // Empty if the file has no such block.
  const Settings& settings_for(const std::string& provider_name) const;
};

// As JSON, each struct is an object with its members' names as keys. A missing key is an empty member.
void from_json(const Json& json, MachineSpec& spec);
void to_json(Json& json, const MachineSpec& spec);

}  // namespace vprov
