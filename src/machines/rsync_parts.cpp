#include "machines/rsync_parts.h"

#include <fmt/core.h>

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

// Gives `copy` the way to the machine's rsync folders. False if they are mounted instead.
bool with_rsync_target(Cluster& cluster, const Instance& machine, const auto& copy) {
  auto& provider = cluster.provider(machine.spec.provider);
  const auto& root = cluster.store().root();
  if (const auto user = provider.traits(machine.spec).rsync_user; !user.empty()) {
    // Not the cluster's connection, which a step on that machine may drop.
    copy(RsyncGuest{*provider.connect(machine), machine, root, user});
    return true;
  }
  const auto access = provider.ssh_access(machine);
  if (access) copy(ssh::Target{machine, *access, root});
  return access.has_value();
}

}  // namespace

void rsync_whole_folder(Cluster& cluster, const Instance& machine, const SyncedFolder& folder) {
  auto task = cluster.task(machine.spec.name);
  if (!with_rsync_target(cluster, machine, [&](const auto& target) { rsync_folder(target, folder, task); }))
    task.say(fmt::format("{} is mounted from the host, and needs no copy", folder.guest));
}

void rsync_watched_files(Cluster& cluster, const std::string& name, const std::vector<std::string>& globs) {
  if (globs.empty()) return;
  const auto running = cluster.registry().running_from_before(name);
  if (!running || std::ranges::none_of(running->spec.folders, uses_rsync)) return;

  const auto& machine = *running;
  const auto turn = FileLock::wait_for(machine.folder / "rsync-watched.lock");  // A server has many clients.
  const auto& root = cluster.store().root();
  std::vector<fs::path> paths(globs.size());
  std::ranges::transform(globs, paths.begin(), [&](const auto& glob) { return root / fixed_part(glob); });
  auto task = cluster.task(name);
  with_rsync_target(cluster, machine, [&](const auto& target) {
    for (const auto& folder : machine.spec.folders) {
      if (uses_rsync(folder)) rsync_paths(target, folder, paths, task);
    }
  });
}

}  // namespace vprov::machines
