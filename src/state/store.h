#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/streams/content.h"
#include "sdk/provider.h"
#include "state/dotfolder.h"
#include "state/history_files.h"
#include "state/machine_state.h"
#include "state/project_lock.h"

namespace vprov {

// One project's state folder. Every write is atomic and durable. Threads may save different machines at once.
class Store {
 public:
  // Writes nothing. Throws if `root` is a copy of another project's folder.
  Store(fs::path root, Dotfolder dotfolder);
  // Every project that has state, wherever its folder is or was.
  static std::vector<std::string> all_ids();
  static Store by_id(const std::string& id);
  // The state of a scratch machine, all of it in `folder`. No list of projects has it, and it takes no lock.
  static Store apart(const fs::path& folder, std::string id, fs::path root);

  // Empty until the first lock().
  const std::string& id() const { return id_; }
  const fs::path& root() const { return root_; }
  const Dotfolder& dotfolder() const { return dotfolder_; }
  fs::path folder() const;
  Owner owner_for(const std::string& provider) const;

  // Takes the project's lock for as long as this object lives. Call it before any write.
  void lock(const std::string& command);
  bool is_locked() const { return lock_.has_value(); }
  const ProjectLock& project_lock() const { return lock_.value(); }
  // Forgets what has been read, which another holder of the lock may have changed.
  void open_histories() { histories_ = std::make_unique<HistoryFiles>(folder() / "history"); }

  MachineStates machines() const;
  bool has_machines() const;
  HistoryFiles& histories() const { return *histories_; }
  MachineState new_machine(const MachineSpec& spec) const;
  void save(const MachineState& machine) const;
  // Empties the machine's folder of keys and the like.
  void erase_files(const std::string& machine) const;
  void erase_machine(const std::string& machine) const;

  BlobId put_blob(const Content& content) const;
  // Throws if it is damaged. That check is slow for a large one, which `meanwhile` may read beside it.
  Content blob(const BlobId& id, const std::function<void(const Content&)>& meanwhile = {}) const;
  // Removes the blobs that neither a history nor the list of secrets names. That list goes with the last
  // machine.
  void remove_unused_blobs() const;

  // Relative to folder().
  static fs::path log_folder(const std::string& machine);
  // Apart from the machines', which a test may destroy.
  static fs::path test_log_folder() { return "logs/.tests"; }

 private:
  Store(fs::path root, Dotfolder dotfolder, std::string id);
  fs::path machine_folder(const std::string& machine) const;

  fs::path root_;
  Dotfolder dotfolder_;
  std::string id_;
  fs::path apart_;
  std::optional<ProjectLock> lock_;
  std::unique_ptr<HistoryFiles> histories_;
};

}  // namespace vprov
