#include "box/store/workspace.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/stop.h"

namespace vprov::box {
namespace {

fs::path lock_file_for(std::string_view name) {
  return data_home() / "locks" / hex_digest(name).substr(0, 32);
}

std::string workspace_lock(const fs::path& folder) {
  return "workspace " + folder.filename().string();
}

}  // namespace

std::optional<FileLock> try_lock(std::string_view name) {
  return FileLock::try_take(lock_file_for(name));
}

FileLock wait_for_lock(std::string_view name, std::string_view activity, Task& task) {
  auto lock = try_lock(name);
  if (!lock && !activity.empty()) task.say(fmt::format("Waiting for {}", activity));
  // flock(2) cannot be told to give up, so it is tried in turns with the stop token.
  while (!lock) {
    pause_for(Seconds(0.05), task.stop());
    lock = try_lock(name);
  }
  return std::move(*lock);
}

Workspace::Workspace() {
  const auto parent = data_home() / "work";
  // There are only as many folders, and locks, as there have been workers at one time.
  for (int number = 0; !in_use_; ++number) {
    folder_ = parent / std::to_string(number);
    in_use_ = try_lock(workspace_lock(folder_));
  }
  for (const auto& other : entries_of(parent)) {
    if (other.filename().string().find_first_not_of("0123456789") != std::string::npos) continue;
    if (const auto abandoned = try_lock(workspace_lock(other))) fs::remove_all(other);
  }
  fs::remove_all(folder_);
  make_private_folder(folder_);
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

bool is_id(const fs::path& path) {
  const auto name = path.filename().string();
  return name.size() == 32 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  std::vector<fs::path> entries(fs::directory_iterator(folder, missing), fs::directory_iterator());
  std::ranges::sort(entries);
  return entries;
}

}  // namespace vprov::box
