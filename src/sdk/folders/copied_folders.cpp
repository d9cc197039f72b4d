#include "sdk/folders/copied_folders.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "sdk/folders/archived_folders.h"
#include "sdk/folders/copy/folder_sync.h"

namespace vprov {
namespace {

fs::path synced_records(const Instance& machine) {
  return machine.folder / "copies";
}

// Of copies that are no longer synced, and hold files that the host could not take.
fs::path left_records(const Instance& machine) {
  return machine.folder / "copies-left";
}

fs::path use_mark(const Instance& machine) {
  return machine.folder / "copies-in-use";
}

fs::path due_mark(const Instance& machine) {
  return machine.folder / "copies-due";
}

std::set<fs::path> all_records(const Instance& machine) {
  auto files = records_in(synced_records(machine));
  files.merge(records_in(left_records(machine)));
  return files;
}

bool has_unfetched_copies(const Instance& machine) {
  return !records_in(left_records(machine)).empty() ||
         std::ranges::any_of(records_in(synced_records(machine)),
                             [](const fs::path& file) { return CopyRecord::load(file).is_unlisted; });
}

FileLock lock_copies(const Instance& machine) {
  return FileLock::wait_for(machine.folder / "copies.lock");
}

void move_record(const fs::path& file, const fs::path& folder) {
  make_private_folder(folder);
  fs::rename(file, folder / file.filename());
}

// The records of one machine's copies, for one thread or process at a time.
class MachineCopies {
 public:
  MachineCopies(Guest& guest, const Instance& machine, Task& task)
      : guest_(guest), machine_(machine), task_(task), lock_(lock_copies(machine)) {}

  void sync(const fs::path& file, SyncWhen when) const {
    const auto* hint = "Fix the cause, and run 'vprov rsync'.";
    with_record(machine_, file, hint, [&](CopyRecord& record, const fs::path& staging) {
      FolderSync(record, file, machine_.spec.name, task_).run({guest_, record.folder, staging, task_}, when);
    });
  }

  void fetch(const fs::path& file) const {
    with_record(machine_, file, {}, [&](CopyRecord& record, const fs::path& staging) {
      FolderSync(record, file, machine_.spec.name, task_)
          .fetch(GuestFolder(guest_, record.folder, staging, task_));
    });
  }

  void add(CopiedFolder folder) const {
    const auto file = record_file(synced_records(machine_), folder);
    if (const auto left = left_records(machine_) / file.filename(); fs::exists(left))
      move_record(left, file.parent_path());
    // The sync of a read-only folder undoes what the guest has written.
    if (folder.read_only && fs::exists(file)) fetch(file);
    auto record = fs::exists(file) ? CopyRecord::load(file) : CopyRecord{folder, random_hex(8)};
    if (record.folder.owner.empty()) record.folder.owner = "0:0";
    if (folder.owner.empty()) folder.owner = record.folder.owner;
    if (record.folder.owner != folder.owner) GuestFolder(guest_, folder, {}, task_).change_owner();
    record.folder = folder;
    record.save(file);
    sync(file, SyncWhen::always);
  }

  void drop(const fs::path& file, const std::vector<CopiedFolder>& staying) const {
    auto record = CopyRecord::load(file);
    auto& folder = record.folder;
    // The project has moved, say. What the guest wrote there belongs in what now has that place.
    const auto heir = std::ranges::find_if(staying, [&](const CopiedFolder& other) {
      return other.name == folder.name && other.only == folder.only && !other.read_only;
    });
    if (heir != staying.end() && ::access(folder.host.c_str(), F_OK) != 0) {
      folder.host = heir->host;
      record.save(file);
    }
    try {
      fetch(file);
      GuestFolder(guest_, folder, {}, task_).erase();
      fs::remove(file);
    } catch (const Error& error) {
      task_.warn(fmt::format("{}; its files stay in {} until they can be fetched",
                             error.problems().front().what, folder.copy));
      move_record(file, left_records(machine_));
    }
  }

 private:
  Guest& guest_;
  const Instance& machine_;
  Task& task_;
  FileLock lock_;
};

}  // namespace

void set_copied_folders(Guest& guest, const Instance& machine, const std::vector<CopiedFolder>& folders,
                        Task& task) {
  if (folders.empty() && !holds_copies(machine)) return;
  const MachineCopies copies(guest, machine, task);
  set_copies_in_use(machine, true);
  auto unwanted = all_records(machine);
  for (const auto& folder : folders) {
    unwanted.erase(record_file(synced_records(machine), folder));
    unwanted.erase(record_file(left_records(machine), folder));
  }
  for (const auto& file : unwanted) copies.drop(file, folders);
  for (const auto& folder : folders) copies.add(folder);
  if (folders.empty()) fs::remove_all(synced_records(machine));
  if (!has_unfetched_copies(machine)) fs::remove(due_mark(machine));
}

bool has_copied_folders(const Instance& machine) {
  return fs::exists(synced_records(machine));
}

void sync_copied_folders(Guest& guest, const Instance& machine, SyncWhen when, Task& task) {
  if (!has_copied_folders(machine)) return;
  const MachineCopies copies(guest, machine, task);
  Findings failures;
  for (const auto& file : records_in(synced_records(machine)))
    failures.attempt([&] { copies.sync(file, when); });
  failures.throw_errors();
}

void fetch_copied_folders(Guest& guest, const Instance& machine, Task& task) {
  const MachineCopies copies(guest, machine, task);
  Findings failures;
  for (const auto& file : all_records(machine)) failures.attempt([&] { copies.fetch(file); });
  failures.throw_errors();
}

bool holds_copies(const Instance& machine) {
  return has_copied_folders(machine) || has_archived_folders(machine) ||
         !records_in(left_records(machine)).empty();
}

bool copies_may_have_changes(const Instance& machine) {
  return has_archived_folders(machine) || std::ranges::any_of(all_records(machine), [](const fs::path& file) {
           const auto record = CopyRecord::load(file);
           return !record.folder.read_only && record.round > 0;
         });
}

bool fetches_copies(const Instance& machine, const std::function<void()>& start) {
  write_atomically(due_mark(machine), "");
  start();
  return !fs::remove(due_mark(machine));
}

// A fetch does not move the guest's mark on. The snapshot may have that same mark, and its older files would
// then pass for the guest's changes.
void prepare_copies_for_restore(const Instance& machine) {
  if (!holds_copies(machine)) return;
  const auto lock = lock_copies(machine);
  for (const auto& file : all_records(machine)) {
    auto record = CopyRecord::load(file);
    if (record.is_marked) continue;
    record.id = random_hex(8);
    record.save(file);
  }
}

bool are_copies_in_use(const Instance& machine) {
  return fs::exists(use_mark(machine)) || has_unfetched_copies(machine);
}

void set_copies_in_use(const Instance& machine, bool in_use) {
  if (in_use == fs::exists(use_mark(machine))) return;
  if (in_use) return write_atomically(use_mark(machine), "");
  fs::remove(use_mark(machine));
}

}  // namespace vprov
