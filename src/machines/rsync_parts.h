#pragma once

#include "machines/cluster.h"

namespace vprov::machines {

// Copies one rsync folder of a running machine.
void rsync_whole_folder(Cluster& cluster, const Instance& machine, const SyncedFolder& folder);

// Copies what the globs may match of the machine's rsync folders, unless this command has booted the machine
// and so copied all. A step that runs because those files have changed must not find the old ones.
void rsync_watched_files(Cluster& cluster, const std::string& name, const std::vector<std::string>& globs);

}  // namespace vprov::machines
