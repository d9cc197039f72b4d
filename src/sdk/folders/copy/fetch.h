#pragma once

#include <map>

#include "sdk/folders/copy/complaint.h"
#include "sdk/folders/copy/file_kind.h"
#include "sdk/guest.h"
#include "sdk/task.h"

namespace vprov {

// A file, folder or link that a guest has sent.
struct FetchedFile {
  FileState state;     // Without a stamp.
  fs::path content;    // Of a file.
  std::string target;  // Of a link.
};

struct Fetched {
  std::map<std::string, FetchedFile> files;  // By name_below_top().
  int status = 0;
  Complaint complaint;
};

using FileFilter = std::function<bool(const std::string&)>;

struct FetchRequest {
  // Shell code that calls `pack_following NAME...`, or `pack_listed` with the input that names.sh describes.
  // Each name starts with "./".
  std::string script;
  As who = As::user;
  std::string input;
  FileFilter is_wanted;  // The guest may send anything.
};

using ArchiveSink = std::function<void(std::string_view)>;

// Unpacks the archive that `source` writes. Contents go to numbered files in `staging`, never to a path that
// the guest has chosen.
std::map<std::string, FetchedFile> stage_archive(const std::function<void(const ArchiveSink&)>& source,
                                                 const FileFilter& is_wanted, const fs::path& staging,
                                                 Task& task);
// The same for what a script packs.
Fetched fetch_files(Guest& guest, const FetchRequest& request, const fs::path& staging, Task& task);

}  // namespace vprov
