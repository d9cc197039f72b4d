#include "sdk/folders/state_folder.h"

#include <fmt/core.h>

#include "base/environment.h"
#include "base/paths.h"

namespace vprov {

std::optional<fs::path> state_folder_within(const fs::path& folder, const Location& where) {
  std::error_code unreadable;
  const auto host = fs::weakly_canonical(folder, unreadable);
  const auto state = fs::weakly_canonical(state_home(), unreadable);
  if (way_down(state, host)) {
    throw Error(where,
                fmt::format("{} holds vprov's keys and outputs, and cannot be shared", folder.string()),
                "Share another folder.");
  }
  return way_down(host, state);
}

}  // namespace vprov
