#include "sdk/folders/copy/host_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/error.h"
#include "base/formats/digest.h"
#include "base/text.h"

namespace vprov {
namespace {

constexpr const char* draft_start = ".vprov-draft-";

Fd open_below(const Fd& folder, const std::string& leaf, int flags) {
  return Fd(::openat(folder.get(), leaf.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

FileState state_below(const Fd& folder, const std::string& leaf) {
  struct stat status {};
  if (::fstatat(folder.get(), leaf.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return {};
  const auto kind = kind_of_mode(status.st_mode);
  return {kind,
          kind == FileKind::folder ? folder_stamp(status.st_mode)
                                   : fmt::format("{} {} {} {}.{}", status.st_ino, status.st_size,
                                                 status.st_mtime, status.st_ctime, status.st_ctim.tv_nsec),
          status.st_mode & ACCESSPERMS, status.st_size, status.st_mtime};
}

std::vector<std::string> leaves_in(const Fd& folder) {
  std::vector<std::string> leaves;
  DIR* listing = ::fdopendir(::openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (listing == nullptr) return leaves;
  while (const auto* entry = ::readdir(listing)) leaves.emplace_back(entry->d_name);
  ::closedir(listing);
  std::erase_if(leaves, [](const std::string& leaf) { return leaf == "." || leaf == ".."; });
  return leaves;
}

}  // namespace

HostFolder::HostFolder(fs::path top, const std::string& writer)
    : top_(std::move(top)),
      folder_(open_file(top_, O_RDONLY | O_DIRECTORY)),
      draft_(draft_start + hex_digest(writer).substr(0, 12)) {}

HostFolder::Place HostFolder::locate(const std::string& name) const {
  auto parts = split(name, '/');
  Place place{open_below(folder_, ".", O_PATH | O_DIRECTORY), parts.back()};
  parts.pop_back();
  for (const auto& part : parts) place.folder = open_below(place.folder, part, O_PATH | O_DIRECTORY);
  return place;
}

FileStates HostFolder::scan(const std::function<bool(const std::string&)>& is_hidden) const {
  FileStates found;
  scan(folder_, "", is_hidden, found);
  return found;
}

void HostFolder::scan(const Fd& folder, const std::string& prefix,
                      const std::function<bool(const std::string&)>& is_hidden, FileStates& found) const {
  for (const auto& leaf : leaves_in(folder)) {
    if (leaf == draft_) ::unlinkat(folder.get(), leaf.c_str(), 0);
    const auto name = prefix + leaf;
    if (leaf.starts_with(draft_start) || is_hidden(name)) continue;
    auto state = state_below(folder, leaf);
    if (state.kind == FileKind::none || state.kind == FileKind::other) continue;
    if (state.kind == FileKind::file && ::faccessat(folder.get(), leaf.c_str(), R_OK, 0) != 0) continue;
    if (state.kind == FileKind::folder) scan(open_below(folder, leaf, O_PATH), name + "/", is_hidden, found);
    found.emplace(name, std::move(state));
  }
}

FileState HostFolder::look(const std::string& name) const {
  const auto place = locate(name);
  return state_below(place.folder, place.leaf);
}

Fd HostFolder::open(const std::string& name) const {
  const auto place = locate(name);
  if (state_below(place.folder, place.leaf).kind != FileKind::file) return {};
  return open_below(place.folder, place.leaf, O_RDONLY | O_NONBLOCK);
}

std::string HostFolder::target_of(const std::string& name) const {
  const auto place = locate(name);
  std::array<char, PATH_MAX> target;
  const auto size = ::readlinkat(place.folder.get(), place.leaf.c_str(), target.data(), target.size());
  return {target.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// Where folders cannot be locked, as on NFS, the stamps alone have to do.
Fd HostFolder::lock() const {
  auto held = open_below(folder_, ".", O_RDONLY | O_DIRECTORY);
  TEMP_FAILURE_RETRY(::flock(held.get(), LOCK_EX));
  return held;
}

// For when root runs vprov in another's project.
void HostFolder::hand_over(const Place& place, const std::string& leaf) const {
  struct stat top {};
  if (::geteuid() != 0 || ::fstat(folder_.get(), &top) != 0) return;
  std::ignore = ::fchownat(place.folder.get(), leaf.c_str(), top.st_uid, top.st_gid, AT_SYMLINK_NOFOLLOW);
}

bool HostFolder::make_folder(const std::string& name, unsigned mode) const {
  const auto place = locate(name);
  if (::mkdirat(place.folder.get(), place.leaf.c_str(), (mode & ACCESSPERMS) | S_IRWXU) == 0) {
    hand_over(place, place.leaf);
    return true;
  }
  if (errno != EEXIST) throw_errno("cannot create " + (top_ / name).string());
  return state_below(place.folder, place.leaf).kind == FileKind::folder;
}

std::optional<std::string> HostFolder::put_folder(const std::string& name, unsigned mode,
                                                  const std::string& expected) const {
  const auto place = locate(name);
  if (state_below(place.folder, place.leaf).stamp != expected || !make_folder(name, mode))
    return std::nullopt;
  // Its special bits stay. Another user's folder, or one on a disk without permissions, stays as it is.
  const auto folder = open_below(place.folder, place.leaf, O_RDONLY | O_DIRECTORY);
  if (struct stat status{}; ::fstat(folder.get(), &status) == 0)
    ::fchmod(folder.get(), (status.st_mode & (S_ISGID | S_ISVTX)) | (mode & ACCESSPERMS) | S_IRWXU);
  return state_below(place.folder, place.leaf).stamp;
}

void HostFolder::write_draft(const Place& place, const FetchedFile& file) const {
  if (file.state.kind == FileKind::link) {
    if (::symlinkat(file.target.c_str(), place.folder.get(), draft_.c_str()) != 0)
      throw_errno("cannot write");
    return;
  }
  const auto from = open_file(file.content, O_RDONLY);
  const auto to = open_below(place.folder, draft_, O_WRONLY | O_CREAT | O_EXCL);
  if (!to) throw_errno("cannot write");
  while (const auto count = TEMP_FAILURE_RETRY(::sendfile(to.get(), from.get(), nullptr, INT_MAX / 2))) {
    if (count < 0) throw_errno("cannot write");
  }
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {file.state.modified, 0}}};
  ::fchmod(to.get(), (file.state.mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
  ::futimens(to.get(), times.data());
}

std::optional<std::string> HostFolder::put(const std::string& name, const FetchedFile& file,
                                           const std::string& expected) const {
  const auto place = locate(name);
  const int folder = place.folder.get();
  try {
    write_draft(place, file);
    hand_over(place, draft_);
    // Only now, since writing may take long.
    if (state_below(place.folder, place.leaf).stamp == expected) {
      if (::renameat(folder, draft_.c_str(), folder, place.leaf.c_str()) != 0) throw_errno("cannot write");
      return state_below(place.folder, place.leaf).stamp;
    }
  } catch (const Error& error) {
    ::unlinkat(folder, draft_.c_str(), 0);
    throw Error(Location{top_ / name}, error.what());
  }
  ::unlinkat(folder, draft_.c_str(), 0);
  return std::nullopt;
}

void HostFolder::remove(const std::string& name, const std::string& expected) const {
  const auto place = locate(name);
  if (state_below(place.folder, place.leaf).stamp != expected) return;
  ::unlinkat(place.folder.get(), place.leaf.c_str(), is_folder_stamp(expected) ? AT_REMOVEDIR : 0);
}

}  // namespace vprov
