#pragma once

#include <vector>

#include "sdk/folders/copy/host_folder.h"

namespace vprov {

// What `list` in guest_folder.sh prints.
struct GuestListing {
  std::string mark;
  bool has_tar = false;
  bool is_complete = false;  // If not, a name that is missing may still exist.
  std::string failure;       // Why not, unless files have only gone meanwhile.
  std::vector<std::string> mount_points;
  FileStates files;

  // Leaves out what makes no sense. Throws an Error if it is no listing at all.
  static GuestListing parse(std::string_view text);
};

// The stamp of a file that may change again without its times showing it.
inline constexpr const char* unsure_stamp = "unsure";

}  // namespace vprov
