#include "machines/rsync_parts.h"

#include <algorithm>

#include "sdk/folders/rsync.h"
#include "sdk/folders/rsync_guest.h"

namespace vprov::machines {
namespace {

// The path up to its first name with a wildcard.
fs::path fixed_part(const fs::path& glob) {
  fs::path path;
  for (const auto& name : glob) {
    if (name.string().find_first_of("*?[{\\") != std::string::npos) break;
    path /= name;
  }
  return path;
}

}  // namespace

void rsync_watched_files(Cluster& cluster, const std::string& name, const std::vector<std::string>& globs) {
  if (globs.empty() || !cluster.registry().is_running(name) || cluster.registry().has_booted(name)) return;
  const auto& machine = cluster.registry().at(name).instance;
  if (std::ranges::none_of(machine.spec.folders, uses_rsync)) return;
  const auto access = cluster.provider_of(name).ssh_access(machine);
  if (!access && !is_rsync_guest(machine)) return;

  const auto& root = cluster.store().root();
  std::vector<fs::path> paths(globs.size());
  std::ranges::transform(globs, paths.begin(), [&](const auto& glob) { return root / fixed_part(glob); });
  auto task = cluster.task(name);
  for (const auto& folder : machine.spec.folders) {
    if (!uses_rsync(folder)) continue;
    if (access) {
      rsync_paths({machine, *access, root}, folder, paths, task);
    } else {
      rsync_paths({cluster.guest(name), machine, root}, folder, paths, task);
    }
  }
}

}  // namespace vprov::machines
