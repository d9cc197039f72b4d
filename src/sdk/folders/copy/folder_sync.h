#pragma once

#include <memory>

#include "sdk/folders/copy/copy_record.h"
#include "sdk/folders/copy/guest_folder.h"

namespace vprov {

// One round of syncing one folder. Each side is compared with the record: first the guest's changes come to
// the host, and then the host's go to the guest. Where both have changed, the host's file keeps its name.
class FolderSync {
 public:
  // `file` is where `record` is kept.
  FolderSync(CopyRecord& record, fs::path file, std::string machine, Task& task);

  void run(const GuestFolder& guest, SyncWhen when);
  // The first half alone. It fails only if the guest may have something that the host has never had.
  void fetch(const GuestFiles& guest);

 private:
  bool is_hidden(const std::string& name) const;
  bool is_left_alone(const std::string& name) const;
  bool host_has_changed() const;
  bool guest_has_changed(const std::string& name) const;
  bool guest_is_behind() const;
  bool guest_has_new_content(const GuestFiles& guest) const;
  void note_listing_failure();
  void learn_folder_stamps();
  void open_host();
  void scan_host();
  bool save_if_changed(const std::map<std::string, Agreed>& before);
  void throw_first_failure() const;

  void take_guest_changes(const GuestFiles& guest);
  void take_removals();
  std::string make_way(const std::string& name) const;
  void take_folder(const std::string& name);
  void take_file(const std::string& name, const FetchedFile& file);
  void keep_aside(const std::string& name, const std::string& place, const FetchedFile& file) const;
  void forget_guest_changes();
  FileState presumed_in_guest(const std::string& name) const;
  void send_host_changes(const GuestFolder& guest);

  CopyRecord& record_;
  fs::path file_;
  std::string machine_;
  Task& task_;
  std::unique_ptr<HostFolder> host_;  // Opened late, since it may be gone.
  std::optional<fs::path> state_folder_;
  FileStates on_host_;
  GuestListing in_guest_;
  std::set<std::string> not_taken_;  // The guest's changes that have to wait for another round.
  Findings failures_;
};

}  // namespace vprov
