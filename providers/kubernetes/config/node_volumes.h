#pragma once

#include <string>

#include "base/json.h"

// The objects that keep a machine's files on its node, in a cluster that has no storage.
namespace vprov::kubernetes {

// On each node. The agent makes a folder in it for each claim.
inline constexpr const char* node_disks_folder = "/var/lib/vprov-disks";

std::string node_volume_name(const std::string& claim_uid);
// Only `claim` can bind it. It is tied to no node yet, so that the scheduler is free to choose.
Json node_volume_for(const Json& claim);

// The merge patch that ties the volume to the `node` of `pod`.
Json tie_for(const Json& pod, const Json& node);
// Empty if it has never been tied, and so holds no files.
std::string node_of_volume(const Json& volume);
std::string folder_of_volume(const Json& volume);

// A pod that removes the files of a tied volume. If `is_sized`, it has the resources of the machine.
Json wiper_for(const Json& volume, const std::string& agent_map, bool is_sized);

}  // namespace vprov::kubernetes
