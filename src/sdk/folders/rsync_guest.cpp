#include "sdk/folders/rsync_guest.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/workers.h"
#include "sdk/folders/copy/stand_in.h"
#include "sdk/folders/rsync.h"
#include "sdk/folders/rsync_run.h"

namespace vprov {
namespace {

// These would read or keep the content of the guest's files, or look up its accounts.
bool needs_rsync_in_guest(const std::string& argument) {
  return std::ranges::any_of(std::array{"--backup", "--link-dest", "--copy-dest", "--compare-dest",
                                        "--usermap", "--groupmap", "--rsync-path"},
                             [&](const char* start) { return argument.starts_with(start); });
}

void copy_with_rules(const RsyncGuest& target, const SyncedFolder& folder,
                     const std::vector<std::string>& rules, Task& task) {
  const auto& spec = target.machine.spec;
  auto to = prepare_rsync(target.guest, spec.name, target.user, false, folder, task);
  if (!to) return;
  task.say(fmt::format("copying {} to {}", folder.host, folder.guest));
  if (!rsync_flag(folder, "chown", true)) to->ownership.clear();

  Program program{.argv = {"rsync"}, .folder = target.root};
  add_rsync_filters(spec, folder, *to, program.argv);
  for (const auto& argument : rsync_arguments(folder)) {
    if (argument.starts_with("--chown=")) {
      to->ownership = argument.substr(argument.find('=') + 1);
    } else if (!needs_rsync_in_guest(argument)) {
      program.argv.push_back(argument);
    }
  }
  program.argv.insert(program.argv.end(), {"--no-owner", "--no-group", "--no-hard-links", "--no-backup",
                                           "--no-inplace", "--no-append", "--whole-file"});
  const bool deletes_excluded = std::ranges::count(program.argv, "--delete-excluded") > 0;

  const auto lock = FileLock::wait_for(target.machine.folder / "rsync.lock");
  const auto leftovers = target.machine.folder / "rsync";
  fs::remove_all(leftovers);
  const TemporaryFolder staging(leftovers);
  const CopiedFolder in_guest{folder.guest, folder.host, to->path, "0:0"};
  StandInCopy{
      .rsync_to = [&](const fs::path& top) { run_rsync(program, folder, rules, spec.name, top, task); },
      .is_skipped = [&](const std::string& name,
                        bool is_folder) { return !deletes_excluded && rsync_skips(folder, name, is_folder); },
      .host = folder.host,
      .ownership = to->is_shared ? "" : to->ownership}
      .run({target.guest, in_guest, {}, task}, staging.path());
}

}  // namespace

void rsync_folders(const RsyncGuest& target, Task& task) {
  for (const auto& folder : target.machine.spec.folders) {
    if (uses_rsync(folder)) rsync_folder(target, folder, task);
  }
}

void rsync_folder(const RsyncGuest& target, const SyncedFolder& folder, Task& task) {
  copy_with_rules(target, folder, {}, task);
}

void rsync_paths(const RsyncGuest& target, const SyncedFolder& folder, const std::vector<fs::path>& paths,
                 Task& task) {
  if (const auto rules = rsync_rules_for(folder, paths); !rules.empty())
    copy_with_rules(target, folder, rules, task);
}

void check_rsync_without_ssh(const SyncedFolder& folder, Findings& findings) {
  check_rsync(folder, findings);
  const auto unused = [&](const std::string& what, const Setting& option) {
    findings.notice({fmt::format("'{}' has no effect, as rsync runs only on the host", what), option.where});
  };
  if (const auto* option = rsync_option(folder, "rsync_path")) unused(option->name, *option);
  problems_of([&] {
    for (const auto& argument : rsync_arguments(folder)) {
      if (needs_rsync_in_guest(argument)) unused(argument, *rsync_option(folder, "args"));
    }
  });
}

}  // namespace vprov
