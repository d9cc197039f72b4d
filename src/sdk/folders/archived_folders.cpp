#include "sdk/folders/archived_folders.h"

#include <fmt/core.h>

#include <fstream>

#include "sdk/folders/copy/folder_sync.h"
#include "sdk/folders/copy/outgoing_files.h"
#include "sdk/folders/state_folder.h"

namespace vprov {
namespace {

fs::path archived_records(const Instance& machine) {
  return machine.folder / "copies-archived";
}

// Only of what an archive keeps, so that it is known of a file that has been sent.
std::string archived_stamp(const FileState& state, const std::string& target) {
  if (state.kind == FileKind::folder) return folder_stamp(state.mode);
  return state.kind == FileKind::link ? "-> " + target : fmt::format("{} {}", state.size, state.modified);
}

class DownloadedFiles : public GuestFiles {
 public:
  DownloadedFiles(const ArchiveWay& way, const CopyRecord& record, const fs::path& staging, Task& task)
      : mark_(fmt::format("{} {}", record.id, record.round)) {
    if (record.folder.read_only) return;
    files_ = stage_archive([&](const ArchiveSink& write) { way.download(record.folder.copy, write); },
                           [&](const std::string& name) { return !record.folder.leaves_out(name); }, staging,
                           task);
  }

  bool has(const std::string& name) const { return files_.contains(name); }

  // Never complete: nothing tells a copy that has been lost from one whose files the guest has deleted.
  GuestListing list() const override {
    GuestListing listing{.mark = mark_};
    for (const auto& [name, file] : files_)
      (listing.files[name] = file.state).stamp = archived_stamp(file.state, file.target);
    return listing;
  }

  std::map<std::string, FetchedFile> fetch(const std::set<std::string>& names) const override {
    auto found = files_;
    std::erase_if(found, [&](const auto& file) { return !names.contains(file.first); });
    return found;
  }

 private:
  std::string mark_;
  std::map<std::string, FetchedFile> files_;
};

void send_by_archive(const ArchiveWay& way, CopyRecord& record, const fs::path& staging) {
  const auto& folder = record.folder;
  const HostFolder host(folder.host, folder.copy);
  const auto send = [&](const FileStates& files, const fs::path& place) {
    OutgoingFiles outgoing(host, files, OutgoingFiles::Form::tar, [](std::uint64_t, std::uint64_t) {});
    const auto archive = staging / "files.tar";
    if (!(std::ofstream(archive, std::ios::binary) << &outgoing).flush()) throw_errno("cannot pack it");
    way.upload(archive, place);
  };
  const fs::path copy = folder.copy;
  send({{copy.filename(), {.kind = FileKind::folder, .mode = 0755}}}, copy.parent_path());

  const auto state_folder = state_folder_within(folder.host, {});
  auto files =
      host.scan([&](const std::string& name) { return folder.leaves_out(name) || name == state_folder; });
  std::erase_if(files, [&](const auto& file) {
    const auto agreed = record.files.find(file.first);
    return agreed != record.files.end() && agreed->second.host == file.second.stamp;
  });
  if (!files.empty()) send(files, copy);
  for (const auto& [name, state] : files) {
    const auto target = state.kind == FileKind::link ? host.target_of(name) : "";
    record.files[name] = {state.stamp, archived_stamp(state, target)};
  }
}

}  // namespace

void sync_archived_folder(const ArchiveWay& way, const Instance& machine, const CopiedFolder& folder,
                          Task& task) {
  const auto file = record_file(archived_records(machine), folder);
  if (!fs::exists(file)) CopyRecord{folder, "archived"}.save(file);
  with_record(machine, file, {}, [&](CopyRecord& record, const fs::path& staging) {
    // What the guest has written before the folder became read-only.
    if (folder.read_only)
      FolderSync(record, file, machine.spec.name, task).fetch(DownloadedFiles(way, record, staging, task));
    record.folder = folder;
    const DownloadedFiles in_guest(way, record, staging, task);
    FolderSync(record, file, machine.spec.name, task).fetch(in_guest);
    // A file whose sending is cut short must not pass for the guest's edit of the host's.
    if (std::erase_if(record.files, [&](const auto& known) { return !in_guest.has(known.first); }) > 0)
      record.save(file);
    send_by_archive(way, record, staging);
    record.save(file);
  });
}

void fetch_archived_folders(const ArchiveWay& way, const Instance& machine, Task& task) {
  Findings failures;
  for (const auto& file : records_in(archived_records(machine))) {
    failures.attempt([&] {
      with_record(machine, file, {}, [&](CopyRecord& record, const fs::path& staging) {
        FolderSync(record, file, machine.spec.name, task).fetch(DownloadedFiles(way, record, staging, task));
      });
    });
  }
  failures.throw_errors();
}

bool has_archived_folders(const Instance& machine) {
  return fs::exists(archived_records(machine));
}

void forget_archived_folders(const Instance& machine) {
  fs::remove_all(archived_records(machine));
}

}  // namespace vprov
