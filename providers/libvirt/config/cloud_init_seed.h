#pragma once

#include <optional>
#include <string>

#include "config/config.h"

namespace vprov::libvirt {

// What cloud-init is told.
struct Seed {
  // What it has to do before vprov can log in to a plain cloud image.
  struct Login {
    std::string user;
    std::string public_key;
    std::string management_mac;
    std::string card_name;  // Empty: the guest's choice.
  };

  std::string instance;
  std::optional<Login> login;
  std::vector<CloudInitPart> parts;  // The file's own.
  bool is_from_cache = false;        // All this has been applied already, in a scratch machine.

  // An ISO 9660 image for cloud-init's NoCloud source.
  std::string image() const;
};

}  // namespace vprov::libvirt
