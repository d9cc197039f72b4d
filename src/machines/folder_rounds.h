#pragma once

#include <functional>

#include "machines/cluster.h"

// When the folders of sdk/folders/copied_folders.h are synced. Machines that have none, or do not run, are
// left alone.
namespace vprov::machines {

enum class OnSyncFailure { fail, warn };

// Runs `work`, and syncs before it, every few seconds while it lasts, and after it.
void with_folders_in_sync(Cluster& cluster, const std::vector<std::string>& names, OnSyncFailure on_failure,
                          const std::function<void()>& work);

void sync_folders(Cluster& cluster, const std::string& name);
bool has_folders_to_sync(Cluster& cluster, const std::string& name);

// No command syncs in passing while the result lives.
std::optional<FileLock> hold_folders(Cluster& cluster, const std::string& name);
// The same after a last sync, for a machine that is about to stop and keeps its disks.
std::optional<FileLock> rest_folders(Cluster& cluster, const std::string& name);

}  // namespace vprov::machines
