#include "sdk/folders/tar_stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "base/error.h"

namespace vprov {

TarStream::TarStream(std::string& out) : out_(&out), tar_(archive_write_new(), archive_write_free) {
  const auto append = [](archive*, void* stream, const void* data, std::size_t size) -> la_ssize_t {
    auto* end = static_cast<TarStream*>(stream)->out_;
    if (end == nullptr) return -1;
    end->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  check(archive_write_set_format_gnutar(tar_.get()));
  check(archive_write_set_bytes_per_block(tar_.get(), 0));
  check(archive_write_open(tar_.get(), this, nullptr, append, nullptr));
}

// Freeing fills up a file that is under way, however large, unless writes fail. archive_write_fail leaks.
TarStream::~TarStream() {
  out_ = nullptr;
  tar_.reset();
}

void TarStream::begin(const Entry& entry) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header(archive_entry_new(),
                                                                             archive_entry_free);
  archive_entry_copy_pathname(header.get(), entry.name.c_str());
  archive_entry_set_mode(header.get(), entry.mode);
  archive_entry_set_size(header.get(), entry.size);
  archive_entry_set_mtime(header.get(), entry.modified, 0);
  if (!entry.target.empty()) archive_entry_copy_symlink(header.get(), entry.target.c_str());
  check(archive_write_header(tar_.get(), header.get()), entry.name);
}

void TarStream::write(std::string_view content) {
  check(archive_write_data(tar_.get(), content.data(), content.size()));
}

void TarStream::finish() {
  check(archive_write_close(tar_.get()));
}

void TarStream::check(std::int64_t result, std::string_view what) const {
  if (result >= ARCHIVE_WARN) return;
  throw Error(fmt::format("cannot pack {}: {}", what, archive_error_string(tar_.get())));
}

}  // namespace vprov
