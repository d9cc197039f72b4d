#include "sdk/folders/copied_folders.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "sdk/folders/copy/folder_sync.h"

namespace vprov {
namespace {

// The records of one machine's copies, for one thread or process at a time.
class MachineCopies {
 public:
  MachineCopies(Guest& guest, const Instance& machine, Task& task)
      : guest_(guest),
        machine_(machine),
        task_(task),
        lock_(FileLock::wait_for(machine.folder / "copies.lock")) {}

  static fs::path folder_of(const Instance& machine) { return machine.folder / "copies"; }
  fs::path file_for(const CopiedFolder& folder) const {
    return folder_of(machine_) / (hex_digest(folder.copy).substr(0, 12) + ".record");
  }

  std::set<fs::path> files() const {
    std::set<fs::path> found;
    std::error_code none;
    for (const auto& entry : fs::directory_iterator(folder_of(machine_), none)) {
      if (entry.path().extension() == ".record") found.insert(entry.path());
    }
    return found;
  }

  void sync(CopyRecord& record, SyncWhen when) const {
    const auto leftovers = machine_.folder / "staging";
    fs::remove_all(leftovers);
    const TemporaryFolder staging(leftovers);
    const GuestFolder copy(guest_, record.folder, staging.path(), task_);
    try {
      FolderSync(record, file_for(record.folder), copy, machine_.spec.name, task_).run(when);
    } catch (const Error& error) {
      const auto& cause = error.problems().front();
      throw Error(fmt::format("cannot sync {} with {}: {}", record.folder.name, record.folder.host,
                              Problem{cause.what, cause.where}.str()),
                  "Fix the cause, and run 'vprov rsync'.");
    }
  }

  void add(CopiedFolder folder) const {
    const auto file = file_for(folder);
    auto record = fs::exists(file) ? CopyRecord::load(file) : CopyRecord{folder, random_hex(8)};
    if (record.folder.owner.empty()) record.folder.owner = "0:0";
    if (folder.owner.empty()) folder.owner = record.folder.owner;
    if (record.folder.owner != folder.owner) GuestFolder(guest_, folder, {}, task_).change_owner();
    record.folder = folder;
    record.save(file);
    sync(record, SyncWhen::always);
  }

  void drop(const fs::path& file) const {
    auto record = CopyRecord::load(file);
    try {
      sync(record, SyncWhen::always);
      GuestFolder(guest_, record.folder, {}, task_).erase();
    } catch (const Error& error) {
      task_.warn(fmt::format("{}; its files stay in {}", error.problems().front().what, record.folder.copy));
    }
    fs::remove(file);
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
  if (folders.empty() && !has_copied_folders(machine)) return;
  const MachineCopies copies(guest, machine, task);
  auto unwanted = copies.files();
  for (const auto& folder : folders) unwanted.erase(copies.file_for(folder));
  for (const auto& file : unwanted) copies.drop(file);
  for (const auto& folder : folders) copies.add(folder);
  if (folders.empty()) fs::remove_all(MachineCopies::folder_of(machine));
}

bool has_copied_folders(const Instance& machine) {
  return fs::exists(MachineCopies::folder_of(machine));
}

void sync_copied_folders(Guest& guest, const Instance& machine, SyncWhen when, Task& task) {
  if (!has_copied_folders(machine)) return;
  const MachineCopies copies(guest, machine, task);
  Findings failures;
  for (const auto& file : copies.files()) {
    failures.attempt([&] {
      auto record = CopyRecord::load(file);
      copies.sync(record, when);
    });
  }
  failures.throw_errors();
}

}  // namespace vprov
