#pragma once

#include "config/container_spec.h"

// A container on a remote engine cannot mount the workstation's files. It has a volume of vprov's, which
// holds a copy of each, and each copy is mounted where the original would be.
namespace vprov::docker {

// Where it has that volume. A clean-up of /var would delete the workstation's files, if they were there.
inline constexpr const char* copies_folder = "/.vprov";
// The program in it that reaches the container's ports.
inline constexpr const char* connector_file = "/.vprov/vprov-connect";

// The name of the folder in the volume that holds the copy.
std::string copy_name(const WorkstationMount& mount);

// `storage` is the volume's path on the engine's host. Looks which of the sources are files.
void mount_copies(Json& body, const std::vector<WorkstationMount>& mounts, const std::string& volume,
                  const std::string& storage);

// Whether a container, as the engine lists it, was made so. Those of earlier versions were not.
bool has_copies_volume(const Json& listing);

}  // namespace vprov::docker
