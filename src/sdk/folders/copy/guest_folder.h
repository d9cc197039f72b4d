#pragma once

#include <set>

#include "sdk/folders/copied_folders.h"
#include "sdk/folders/copy/complaint.h"
#include "sdk/folders/copy/guest_listing.h"

namespace vprov {

// What a guest has in a copied folder.
class GuestFiles {
 public:
  virtual ~GuestFiles() = default;

  virtual GuestListing list() const = 0;
  // Those that have gone meanwhile are left out.
  virtual std::map<std::string, FetchedFile> fetch(const std::set<std::string>& names) const = 0;
};

// The guest's end of a copied folder.
class GuestFolder : public GuestFiles {
 public:
  // `staging` is an empty private folder on the host.
  GuestFolder(Guest& guest, const CopiedFolder& folder, fs::path staging, Task& task)
      : guest_(guest), folder_(folder), staging_(std::move(staging)), task_(task) {}

  GuestListing list() const override;
  std::map<std::string, FetchedFile> fetch(const std::set<std::string>& names) const override;
  // Folders go only if they are empty then.
  void remove(const FileStates& doomed) const;
  // Those that have gone meanwhile are left out.
  void change_modes(const FileStates& files) const;
  // Sends `files` of `host`, stores `mark` once all is on the guest's disk, and lists the result.
  GuestListing send(const HostFolder& host, const FileStates& files, bool has_tar,
                    const std::string& mark) const;
  // Only sends them, and returns what the shell code `finish` then prints.
  std::string put(const HostFolder& host, const FileStates& files, bool has_tar,
                  const std::string& finish) const;
  void give(const std::vector<std::string>& names, const std::string& ownership) const;
  void change_owner() const;
  void erase() const;

 private:
  struct Said {
    std::string out;
    Complaint err;
  };

  std::string script(std::string_view calls) const;
  Said run(std::string_view calls, std::istream* input = nullptr) const;

  Guest& guest_;
  const CopiedFolder& folder_;
  fs::path staging_;
  Task& task_;
};

}  // namespace vprov
