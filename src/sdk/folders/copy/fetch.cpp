#include "sdk/folders/copy/fetch.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <future>
#include <sstream>

#include "base/error.h"
#include "embedded/sdk/folders/copy/names.sh.h"
#include "embedded/sdk/folders/copy/pack.sh.h"

namespace vprov {
namespace {

class Stager {
 public:
  Stager(const FileFilter& is_wanted, const fs::path& staging) : is_wanted_(is_wanted), staging_(staging) {
    archive_read_support_format_tar(reader_.get());
    archive_read_support_format_cpio(reader_.get());
    archive_read_support_format_empty(reader_.get());
    archive_read_set_format_option(reader_.get(), "tar", "read_concatenated_archives", "1");
  }

  std::map<std::string, FetchedFile> read(const Fd& input) {
    constexpr std::size_t block = 256 << 10;
    succeeded(archive_read_open_fd(reader_.get(), input.get(), block));
    archive_entry* entry = nullptr;
    while (succeeded(archive_read_next_header(reader_.get(), &entry))) {
      const auto name = name_of(archive_entry_pathname(entry));
      if (name && is_wanted_(*name)) take(*name, entry);
    }
    return std::move(files_);
  }

 private:
  static std::optional<std::string> name_of(const char* written) {
    return name_below_top(written != nullptr ? written : "");
  }

  // False at the end. A warning is about a name's encoding, and names are only bytes here.
  bool succeeded(int status) const {
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN || status == ARCHIVE_EOF) return status != ARCHIVE_EOF;
    const char* cause = archive_error_string(reader_.get());
    throw Error(
        fmt::format("cannot take the guest's files: {}", cause != nullptr ? cause : "they are damaged"));
  }

  void take(const std::string& name, archive_entry* entry) {
    if (const auto first = name_of(archive_entry_hardlink(entry))) {
      if (files_.contains(*first)) files_[name] = files_.at(*first);
      return;
    }
    FetchedFile file{{.kind = kind_of_mode(archive_entry_filetype(entry)),
                      .mode = archive_entry_perm(entry) & ACCESSPERMS,
                      .size = archive_entry_size(entry),
                      .modified = archive_entry_mtime(entry)}};
    if (file.state.kind == FileKind::other) return;
    if (const char* target = archive_entry_symlink(entry)) file.target = target;
    if (file.state.kind == FileKind::file) {
      constexpr std::int64_t large = 16 << 20;
      if (file.state.size > large && std::cmp_greater(file.state.size, fs::space(staging_).available)) {
        throw Error(fmt::format("{} has no room for the guest's {}", staging_.string(), name));
      }
      file.content = staging_ / std::to_string(++count_);
      succeeded(archive_read_data_into_fd(reader_.get(),
                                          open_file(file.content, O_WRONLY | O_CREAT | O_TRUNC).get()));
    }
    files_[name] = std::move(file);
  }

  const FileFilter& is_wanted_;
  const fs::path& staging_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(), archive_read_free};
  std::map<std::string, FetchedFile> files_;
  std::size_t count_ = 0;
};

// Reads to the end even after a failure, so that the writer never blocks.
std::map<std::string, FetchedFile> stage_all(const Fd& input, const FileFilter& is_wanted,
                                             const fs::path& staging) {
  const auto drain = [&] {
    std::array<char, 65536> rest;
    while (TEMP_FAILURE_RETRY(::read(input.get(), rest.data(), rest.size())) > 0) {
    }
  };
  try {
    auto files = Stager(is_wanted, staging).read(input);
    drain();
    return files;
  } catch (...) {
    drain();
    throw;
  }
}

}  // namespace

std::map<std::string, FetchedFile> stage_archive(const std::function<void(const ArchiveSink&)>& source,
                                                 const FileFilter& is_wanted, const fs::path& staging,
                                                 Task& task) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  const Fd from(ends[0]);
  std::future<std::map<std::string, FetchedFile>> staged;
  {
    const Fd to(ends[1]);
    staged = std::async(std::launch::async, [&] { return stage_all(from, is_wanted, staging); });
    std::uint64_t done = 0;
    source([&](std::string_view bytes) {
      constexpr std::uint64_t worth_showing = 16 << 20;
      write_all(to, bytes);
      done += bytes.size();
      if (done > worth_showing) task.progress("copying from the guest", done, 0);
    });
  }
  return staged.get();
}

Fetched fetch_files(Guest& guest, const FetchRequest& request, const fs::path& staging, Task& task) {
  Fetched fetched;
  const auto pack = [&](const ArchiveSink& write) {
    const auto pass_on = [&](Stream stream, std::string_view bytes) {
      stream == Stream::out ? write(bytes) : fetched.complaint.add(bytes);
    };
    std::istringstream input(request.input);
    fetched.status =
        guest.execute(fmt::format("{}\n{}\n{}", embedded::names_sh, embedded::pack_sh, request.script),
                      request.who, {&input, pass_on, task.stop()});
  };
  try {
    fetched.files = stage_archive(pack, request.is_wanted, staging, task);
  } catch (const Error&) {
    // The complaint explains a broken archive better, and the caller may try again.
    if (fetched.status == 0 || !fetched.complaint.tells_of_short_read()) throw;
  }
  return fetched;
}

}  // namespace vprov
