#pragma once

#include "sdk/folders/copy/guest_folder.h"

namespace vprov {

// Lets the host's rsync work on a guest that has none. It runs on a stand-in for the guest's folder, whose
// files have their names, sizes and times but no content, and what it changes there is then done in the
// guest.
struct StandInCopy {
  std::function<void(const fs::path&)> rsync_to;
  // Whether rsync is sure to leave a name alone, with all that lies in it.
  std::function<bool(const std::string& name, bool is_folder)> is_skipped;
  fs::path host;
  std::string ownership;  // For chown. Empty: new files are root's.

  // `staging` is an empty private folder.
  void run(const GuestFolder& guest, const fs::path& staging) const;
};

}  // namespace vprov
