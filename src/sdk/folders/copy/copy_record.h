#pragma once

#include <functional>
#include <map>
#include <set>

#include "sdk/folders/copied_folders.h"

namespace vprov {

// A name as it was when both sides last agreed on it.
struct Agreed {
  std::string host;  // The stamp of each side.
  std::string guest;
  std::string digest;  // Of its content and mode.

  bool operator==(const Agreed&) const = default;
};

// What the host remembers of one machine's copy of one folder.
struct CopyRecord {
  CopiedFolder folder;
  // The guest stores these two as its mark. A guest that has gone back to a snapshot shows an older one.
  std::string id;
  std::uint64_t round = 0;
  bool is_marked = false;  // False if `files` have changed since.
  std::map<std::string, Agreed> files;
  bool is_unlisted = false;  // At the last sync, the guest could not tell what it has written.

  static CopyRecord load(const fs::path& file);
  void save(const fs::path& file) const;
};

// Where a folder's record lies among a machine's `records`, and all that lie there.
fs::path record_file(const fs::path& records, const CopiedFolder& folder);
std::set<fs::path> records_in(const fs::path& records);

// Gives `work` the record in `file` and an empty private folder. What it throws is worded as a failure of
// that copy, with `hint` unless there is a better one.
void with_record(const Instance& machine, const fs::path& file, const std::string& hint,
                 const std::function<void(CopyRecord&, const fs::path& staging)>& work);

}  // namespace vprov
