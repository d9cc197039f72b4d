#pragma once

#include "engine/site.h"

// On a cluster that has no storage, vprov makes the machines' volumes itself, from folders on their nodes.
namespace vprov::kubernetes {

// Gives a claim that has no class such a volume, if the user may. Returns whether it has one now.
bool provide_node_disk(Site& site, const Json& claim, const std::stop_token& stop);

// Ties that volume to the node of `pod`. Files that were written before could not be found again.
void tie_node_disk(Site& site, const Json& claim, const Json& pod, const std::stop_token& stop);

// Removes the volumes, and the files, of the claims whose names pass. Their pods and claims must be gone.
void remove_node_disks(Site& site, const std::function<bool(const std::string&)>& is_unneeded, Task& task);

}  // namespace vprov::kubernetes
