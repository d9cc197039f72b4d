#pragma once

#include "config/container_spec.h"

// How a container with `systemd = true` is told to boot. sdk/container/boot.sh is the other end.
namespace vprov::docker {

// What is known only when the container is created.
struct BootFacts {
  std::vector<std::string> addresses;  // Of eth0 and onwards. Empty if the engine chooses.
  std::string writer;  // The uid and the groups that synced folders are used with. Empty: their owners'.
  bool has_fuse = false;
  std::vector<SharedFolder> folders;  // Those whose owners are mapped.
};

void add_boot_command(Json& body, const ContainerSpec& container_spec, const BootFacts& facts);

// `details` is what the engine says of a container.
bool boots_as_machine(const Json& details);

}  // namespace vprov::docker
