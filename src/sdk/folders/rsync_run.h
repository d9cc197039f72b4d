#pragma once

#include "model/machine_spec.h"
#include "sdk/guest.h"
#include "sdk/task.h"

// What rsync.cpp and rsync_guest.cpp share.
namespace vprov {

// `rsync__name`, or else `name`.
const Setting* rsync_option(const SyncedFolder& folder, const std::string& name);
bool rsync_flag(const SyncedFolder& folder, const std::string& name, bool otherwise);
std::string rsync_text(const SyncedFolder& folder, const std::string& name, std::string otherwise = {});
std::vector<std::string> rsync_texts(const SyncedFolder& folder, const std::string& name,
                                     std::vector<std::string> otherwise = {});
std::vector<std::string> rsync_excludes(const SyncedFolder& folder);
std::vector<std::string> rsync_arguments(const SyncedFolder& folder);

struct RsyncDestination {
  fs::path home;
  fs::path path;
  std::string ownership;                                 // "owner:group"
  bool is_shared = false;                                // What is there belongs to the host, or to a server.
  std::vector<std::pair<std::string, fs::path>> mounts;  // Those inside it, each with rsync's rule for it.
};

// Nothing, if the guest has the host's folder itself there. `name` is the machine's.
std::optional<RsyncDestination> prepare_rsync(Guest& guest, const std::string& name, const std::string& user,
                                              bool needs_rsync, const SyncedFolder& folder, Task& task);
void add_rsync_filters(const MachineSpec& spec, const SyncedFolder& folder, const RsyncDestination& to,
                       std::vector<std::string>& argv);
// For a copy of only `paths`. Empty if none has to do with the folder.
std::vector<std::string> rsync_rules_for(const SyncedFolder& folder, const std::vector<fs::path>& paths);
// `rules` come behind the folder's own filters.
void run_rsync(Program program, const SyncedFolder& folder, const std::vector<std::string>& rules,
               const std::string& machine, const std::string& destination, Task& task);

}  // namespace vprov
