#include "sdk/folders/copy/stand_in.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "base/error.h"

namespace vprov {
namespace {

class StandIn {
 public:
  explicit StandIn(const fs::path& top) : top_(top), folder_(top, "") {}

  const HostFolder& folder() const { return folder_; }

  // No link is made, so no name can lead elsewhere. A file of the oldest time takes its place.
  void add(const std::string& name, const FileState& state) {
    const auto path = top_ / name;
    if (state.kind == FileKind::folder) {
      fs::create_directory(path);
      return fs::permissions(path, static_cast<fs::perms>(state.mode | S_IRWXU));
    }
    const auto file = open_file(path, O_WRONLY | O_CREAT | O_EXCL);
    const timespec time{.tv_sec = state.kind == FileKind::file ? state.modified : 0};
    if (::ftruncate(file.get(), state.size) != 0 || ::fchmod(file.get(), state.mode | S_IRUSR) != 0 ||
        ::futimens(file.get(), std::array{time, time}.data()) != 0) {
      throw_errno("cannot write " + path.string());
    }
    blanks_[name] = inode_of(name);
  }

  // rsync writes a file anew by renaming another over it.
  bool is_blank(const std::string& name) const {
    return blanks_.contains(name) && blanks_.at(name) == inode_of(name);
  }

  void remove(const std::string& name) {
    fs::remove(top_ / name);
    blanks_.erase(name);
  }

  // Afterwards all of it can be removed, whatever modes rsync has set.
  FileStates scan() const {
    auto files = folder_.scan([](const std::string& /*name*/) { return false; });
    fs::permissions(top_, fs::perms::owner_all);
    for (const auto& [name, state] : files) {
      if (state.kind == FileKind::folder)
        fs::permissions(top_ / name, fs::perms::owner_all, fs::perm_options::add);
    }
    return files;
  }

 private:
  ino_t inode_of(const std::string& name) const {
    struct stat status {};
    return ::lstat((top_ / name).c_str(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_ino : 0;
  }

  fs::path top_;
  HostFolder folder_;
  std::map<std::string, ino_t> blanks_;
};

}  // namespace

void StandInCopy::run(const GuestFolder& guest, const fs::path& staging) const {
  // rsync opens the top to others, as the host's is.
  const auto top = staging / "folder";
  fs::create_directory(top);
  StandIn stand_in(top);
  const auto listing = guest.list();
  for (std::set<std::string> folders{""}; const auto& [name, state] : listing.files) {
    const bool is_folder = state.kind == FileKind::folder;
    if (!folders.contains(fs::path(name).parent_path()) || is_skipped(name, is_folder)) continue;
    stand_in.add(name, state);
    if (is_folder) folders.insert(name);
  }
  const auto before = stand_in.scan();
  rsync_to(top);
  auto after = stand_in.scan();

  // If only the mode or the time is new, the content is still missing here.
  bool lacks_content = false;
  for (const auto& [name, state] : after) {
    const auto old = before.find(name);
    if (old == before.end() || !stand_in.is_blank(name)) continue;
    if (state.mode == old->second.mode && state.modified == old->second.modified) continue;
    stand_in.remove(name);
    lacks_content = true;
  }
  if (lacks_content) {
    rsync_to(top);
    after = stand_in.scan();
  }

  FileStates outgoing;
  FileStates doomed;
  std::vector<std::string> from_host;
  for (const auto& [name, state] : before) {
    const auto& in_guest = listing.files.at(name);
    if (stand_in.is_blank(name) ||
        (after.contains(name) && after.at(name).kind == in_guest.kind && in_guest.kind != FileKind::link))
      continue;
    doomed.emplace(name, in_guest);
  }
  for (const auto& [name, state] : after) {
    const bool is_same_folder = state.kind == FileKind::folder && before.contains(name) &&
                                !doomed.contains(name) && before.at(name).mode == state.mode;
    if (!is_same_folder && !stand_in.is_blank(name)) outgoing.emplace(name, state);
    std::error_code none;
    if (outgoing.contains(name) || fs::exists(host / name, none)) from_host.push_back(name);
  }
  guest.remove(doomed);
  if (!outgoing.empty()) guest.put(stand_in.folder(), outgoing, listing.has_tar, "true");
  if (!ownership.empty()) guest.give(from_host, ownership);
}

}  // namespace vprov
