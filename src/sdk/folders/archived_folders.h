#pragma once

#include "sdk/folders/copied_folders.h"
#include "sdk/folders/copy/fetch.h"

// Copies for a guest that lacks the tools of copied_folders.h, but whose engine moves tar archives. A fetch
// reads the whole folder, so the provider syncs them only at a start and a stop. Deletions do not travel.
namespace vprov {

struct ArchiveWay {
  // What a folder of the guest holds, by names below it. Nothing if it is missing.
  std::function<void(const std::string& folder, const ArchiveSink&)> download;
  // Into a folder that exists.
  std::function<void(const fs::path& archive, const std::string& folder)> upload;
};

void sync_archived_folder(const ArchiveWay& way, const Instance& machine, const CopiedFolder& folder,
                          Task& task);
// As fetch_copied_folders(), for each that it has ever had.
void fetch_archived_folders(const ArchiveWay& way, const Instance& machine, Task& task);
bool has_archived_folders(const Instance& machine);
void forget_archived_folders(const Instance& machine);

}  // namespace vprov
