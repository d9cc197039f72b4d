#pragma once

#include "machines/cluster.h"

namespace vprov::machines {

// For observed machines whose disks are about to be discarded: brings what they have written in copied
// folders to the host, starting one if need be. If that fails, the Error offers the command `way_out`, or
// else to destroy those machines.
void fetch_last_changes(Cluster& cluster, std::vector<std::string> names, std::string way_out = {});

}  // namespace vprov::machines
