#pragma once

#include "sdk/guest.h"
#include "sdk/instance.h"
#include "sdk/task.h"

// As rsync.h, for a machine without sshd. It needs no rsync either: only awk, and what a two-way copy needs.
namespace vprov {

struct RsyncGuest {
  Guest& guest;
  const Instance& machine;
  fs::path root;
  std::string user;  // Traits::rsync_user.
};

// A provider calls this when the machine starts.
void rsync_folders(const RsyncGuest& target, Task& task);
void rsync_folder(const RsyncGuest& target, const SyncedFolder& folder, Task& task);
void rsync_paths(const RsyncGuest& target, const SyncedFolder& folder, const std::vector<fs::path>& paths,
                 Task& task);
// Reports the options that are wrong, or that need an rsync in the guest.
void check_rsync_without_ssh(const SyncedFolder& folder, Findings& findings);

}  // namespace vprov
