#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/error.h"
#include "base/formats/digest.h"

namespace vprov {
namespace {

Fd open_lock(const fs::path& path) {
  make_private_folder(path.parent_path());
  return open_file(path, O_RDWR | O_CREAT);
}

}  // namespace

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
}

Fd open_file(const fs::path& path, int flags) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  if (!fd) throw_errno("cannot open " + path.string());
  return fd;
}

void write_all(const Fd& fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = TEMP_FAILURE_RETRY(::write(fd.get(), bytes.data(), bytes.size()));
    if (written < 0) throw_errno("cannot write");
    bytes.remove_prefix(written);
  }
}

std::string read_file(const fs::path& path) {
  const Fd fd = open_file(path, O_RDONLY);
  std::string bytes;
  std::array<char, 65536> buffer;
  while (const auto count = TEMP_FAILURE_RETRY(::read(fd.get(), buffer.data(), buffer.size()))) {
    if (count < 0) throw_errno("cannot read " + path.string());
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  fill_atomically(path, [&](const Fd& draft) { write_all(draft, bytes); });
}

void fill_atomically(const fs::path& path, const std::function<void(const Fd& draft)>& fill) {
  make_private_folder(path.parent_path());
  const auto draft = path.parent_path() / (".draft-" + random_hex(6));
  try {
    const Fd fd = open_file(draft, O_WRONLY | O_CREAT | O_EXCL);
    fill(fd);
    if (::fsync(fd.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) throw_errno("cannot write");
  } catch (const Error& error) {
    ::unlink(draft.c_str());
    throw Error({path.string()}, error.what(), "The file is unchanged. Check the disk's free space.");
  }
  ::fsync(open_file(path.parent_path(), O_RDONLY | O_DIRECTORY).get());
}

void make_private_folder(const fs::path& path) {
  if (path.empty() || fs::is_directory(path)) return;
  make_private_folder(path.parent_path());
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) throw_errno("cannot create " + path.string());
}

FileLock FileLock::wait_for(const fs::path& path) {
  Fd fd = open_lock(path);
  if (TEMP_FAILURE_RETRY(::flock(fd.get(), LOCK_EX)) != 0) throw_errno("cannot lock " + path.string());
  return FileLock(std::move(fd));
}

std::optional<FileLock> FileLock::try_take(const fs::path& path) {
  Fd fd = open_lock(path);
  if (::flock(fd.get(), LOCK_EX | LOCK_NB) == 0) return FileLock(std::move(fd));
  if (errno != EWOULDBLOCK) throw_errno("cannot lock " + path.string());
  return std::nullopt;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  make_private_folder(parent);
  std::string name = parent / "vprov-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("cannot create a folder in " + parent.string());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace vprov
