#include "ops/guest/rsync.h"

#include <algorithm>

#include "machines/folder_rounds.h"
#include "machines/observe.h"
#include "machines/rsync_parts.h"
#include "sdk/folders/rsync.h"

namespace vprov::ops {
namespace {

struct FolderCopy {
  std::string machine;
  SyncedFolder folder;
};

// Today's options count, but only a reload makes a folder one that is copied.
const SyncedFolder& as_written_today(const MachineSpec& today, const SyncedFolder& stored) {
  const auto folder = std::ranges::find(today.folders, stored.guest, &SyncedFolder::guest);
  return folder != today.folders.end() && uses_rsync(*folder) ? *folder : stored;
}

std::vector<FolderCopy> folders_to_copy(Session& session, const Selectors& selectors) {
  const auto& project = session.project();
  const plan::NameIndex in_file(project);
  const auto names = select(session, selectors);
  machines::observe(session.cluster());
  std::vector<FolderCopy> copies;
  Findings findings;
  for (const auto& name : names) {
    if (selectors.empty() && names.size() > 1 && !session.registry().is_running(name)) continue;
    const auto index = in_file.find_machine(name);
    for (const auto& stored : machines::require_running(session.cluster(), name).spec.folders) {
      if (!uses_rsync(stored)) continue;
      copies.push_back({name, index ? as_written_today(project.machines[*index].spec, stored) : stored});
      check_rsync(copies.back().folder, findings);
    }
  }
  findings.throw_errors();
  return copies;
}

void copy_folder(Session& session, const FolderCopy& copy) {
  const auto& machine = machines::require_running(session.cluster(), copy.machine);
  machines::rsync_whole_folder(session.cluster(), machine, copy.folder);
}

// A halted machine or a half-written tree is no reason to stop watching.
void copy_or_warn(Session& session, const FolderCopy& copy) {
  Findings findings;
  findings.attempt([&] {
    machines::observe(session.cluster());
    copy_folder(session, copy);
  });
  for (const auto& problem : findings.errors()) session.warn(problem);
}

// Those whose two-way folders are copies. The cluster has been observed.
std::vector<std::string> machines_to_sync(Session& session, const Selectors& selectors) {
  auto names = select(session, selectors);
  std::erase_if(names, [&](const std::string& name) {
    return !machines::has_folders_to_sync(session.cluster(), name);
  });
  return names;
}

const char* const rsync_folder_hint =
    "Give a synced folder type: \"rsync\", and then run 'vprov up' or 'vprov reload'.";

}  // namespace

void rsync(Session& session, const Selectors& selectors) {
  const auto copies = folders_to_copy(session, selectors);
  const auto two_way = machines_to_sync(session, selectors);
  if (copies.empty() && two_way.empty())
    session.warn({"no running machine has a folder to copy", {}, rsync_folder_hint});
  session.listen_for_interrupts();
  Findings findings;
  for (const auto& copy : copies) findings.attempt([&] { copy_folder(session, copy); });
  findings.attempt([&] {
    machines::with_folders_in_sync(session.cluster(), two_way, machines::OnSyncFailure::fail, [] {});
  });
  findings.throw_errors();
}

void rsync_auto(Session& session, const Selectors& selectors, FolderWatcher::Method method) {
  auto copies = folders_to_copy(session, selectors);
  std::erase_if(copies, [](const FolderCopy& copy) { return !rsync_is_automatic(copy.folder); });
  const auto two_way = machines_to_sync(session, selectors);
  if (copies.empty() && two_way.empty())
    throw Error("no running machine has a folder to watch", rsync_folder_hint);

  std::vector<FolderWatcher::Tree> trees;
  trees.reserve(copies.size());
  for (const auto& copy : copies) {
    trees.push_back({copy.folder.host, std::bind_front(rsync_skips, copy.folder)});
  }
  FolderWatcher watcher(std::move(trees), method);

  session.listen_for_interrupts();
  auto task = session.cluster().task();
  for (const auto& copy : copies) copy_or_warn(session, copy);
  task.say("watching for changes until Ctrl-C");
  while (true) {
    machines::with_folders_in_sync(session.cluster(), two_way, machines::OnSyncFailure::warn, [&] {
      for (const auto index : watcher.wait(task.stop())) copy_or_warn(session, copies[index]);
    });
  }
}

}  // namespace vprov::ops
