#include "sdk/guest/hibernation.h"

#include <fmt/core.h>

#include <chrono>
#include <set>

#include "base/shell_code.h"
#include "base/text.h"
#include "embedded/sdk/guest/common.sh.h"
#include "embedded/sdk/guest/hibernation.sh.h"
#include "embedded/sdk/guest/mounts.sh.h"

namespace vprov {
namespace {

std::string run_hibernation_call(Guest& guest, std::string_view purpose, const std::string& call,
                                 Task& task) {
  return guest.require(
      purpose, run_input, As::root,
      fmt::format("{}{}{}{}\n", embedded::common_sh, embedded::mounts_sh, embedded::hibernation_sh, call),
      task.stop());
}

}  // namespace

FolderUsers release_folders(Guest& guest, Task& task) {
  constexpr std::size_t most_programs = 5;
  FolderUsers users;
  std::set<std::string> programs;
  for (const auto& line :
       split(run_hibernation_call(guest, "unmount the synced folders", "release_folders", task), '\n')) {
    users.is_blocked |= line == "blocked";
    if (line.starts_with("user ") && programs.size() < most_programs) programs.insert(line.substr(5, 40));
  }
  users.programs = join({programs.begin(), programs.end()});
  return users;
}

void wake_guest(Guest& guest, Task& task) {
  // Rounded up, since the call takes a moment.
  const auto now =
      std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch());
  run_hibernation_call(guest, "set the clock and mount the synced folders",
                       fmt::format("wake {}", now.count()), task);
}

}  // namespace vprov
