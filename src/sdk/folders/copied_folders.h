#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sdk/guest.h"
#include "sdk/instance.h"
#include "sdk/task.h"

// Synced folders for a machine that cannot mount the host's: it has a copy, which goes both ways. A provider
// only names them when the machine starts. vprov syncs them around steps and commands.
// The guest needs sh and stat. What has changed on the host is never overwritten or deleted.
namespace vprov {

struct CopiedFolder {
  std::string name;  // The path by which the user knows it in the guest.
  std::string host;
  std::string copy;   // A folder in the guest that serves nothing else. COPY.mark is written beside it.
  std::string owner;  // "UID:GID" in the guest. Empty: as before, or else root.
  bool read_only = false;
  std::string only;  // If not empty, the one file in it that is synced.

  bool leaves_out(const std::string& path) const { return !only.empty() && path != only; }
};

// Syncs `folders`, and removes the copies that the machine had beside them, after a last fetch. One for
// which that fails stays, and is tried again.
void set_copied_folders(Guest& guest, const Instance& machine, const std::vector<CopiedFolder>& folders,
                        Task& task);
bool has_copied_folders(const Instance& machine);

enum class SyncWhen {
  always,
  host_has_changed,  // Otherwise the guest is not asked.
};

// Any thread or process may call it.
void sync_copied_folders(Guest& guest, const Instance& machine, SyncWhen when, Task& task);

// Only takes what the guest has written. Throws an Error unless all of that is on the host afterwards.
void fetch_copied_folders(Guest& guest, const Instance& machine, Task& task);
// Whether it has copies, counting those of folders that it no longer syncs.
bool holds_copies(const Instance& machine);
// False if each of them is read-only, or has never been filled.
bool copies_may_have_changes(const Instance& machine);
// Whether `start` has fetched all copies, whatever it has done afterwards.
bool fetches_copies(const Instance& machine, const std::function<void()>& start);
// Call it before the machine's disk goes back to a snapshot.
void prepare_copies_for_restore(const Instance& machine);

// Copies are in use from a machine's start until vprov has stopped it with all of them fetched.
bool are_copies_in_use(const Instance& machine);
void set_copies_in_use(const Instance& machine, bool in_use);

}  // namespace vprov
