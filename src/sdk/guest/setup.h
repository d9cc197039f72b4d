#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "sdk/guest.h"
#include "sdk/task.h"

namespace vprov {

// A network card for vprov to configure. Cards that are not listed, such as the management one, are left
// alone.
struct GuestNic {
  std::string mac;
  std::vector<std::string> addresses;  // IPv4 or IPv6, each with its prefix length: "10.0.0.2/24".
  bool dhcp = false;                   // IPv4.
  bool dhcp_default_route = false;     // Whether the lease's router becomes a default route.
  int mtu = 0;                         // 0: the card's own.
  std::string gateway;                 // If set, a default route that wins over the management card's.
  Location where;
};

// A host folder that the machine has as a device, or as a copy.
struct GuestMount {
  enum class Type { virtiofs, copy };

  Type type = Type::virtiofs;
  std::string tag;                   // No two folders share one.
  std::string path;                  // In the guest. A relative one starts at the SSH user's home.
  std::vector<std::string> options;  // For mount(8).
  std::string owner;                 // As the file gave them. Empty: the SSH user's.
  std::string group;
  std::string shown_owner;  // The "UID:GID" that a device gives the user's files.
  Location where;           // Empty for the implicit /vagrant.

  // What is mounted at `path` for Type::copy. The caller fills it, through sdk/folders/copied_folders.h.
  std::string place_of_copy() const { return "/var/lib/vprov/folders/" + tag; }
};

struct GuestSetup {
  std::string hostname;  // Empty: the guest keeps its own.
  std::string user;      // The SSH user, who should be able to write to the folders.
  std::vector<GuestNic> nics;
  std::vector<GuestMount> mounts;
  std::string other_card_hint;  // How the user gets a kind of card that more kernels know.
  // Scripts to run before the rest, each in a subshell. They save a command each, which is slow to start in
  // an emulated guest. They may be repeated.
  std::vector<std::string> first;
};

struct GuestFacts {
  std::string no_virtiofs;                    // Why the folders are not mounted. Empty if they are.
  std::map<std::size_t, std::string> owners;  // By index in `mounts`: the "UID:GID" that should own it.
};

// Makes a Linux guest match `setup`, now and after its reboots, in one command run as root. Cards and folders
// that an earlier call set up and that are no longer listed are removed. Repeating it changes nothing.
GuestFacts set_up_guest(Guest& guest, const GuestSetup& setup, Task& task);

}  // namespace vprov
