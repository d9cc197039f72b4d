#include "base/streams/content.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/formats/digest.h"

namespace vprov {

Content Content::of_file(const fs::path& file) {
  std::error_code unreadable;
  const auto size = fs::file_size(file, unreadable);
  if (unreadable || size <= most_in_memory) return read_file(file);
  Content content;
  content.file_ = std::make_shared<Fd>(open_file(file, O_RDONLY));
  content.size_ = size;
  return content;
}

std::string Content::str() const {
  std::string bytes;
  bytes.reserve(size_);
  Reader reader(*this);
  while (bytes.size() < size_) bytes += reader.next();
  return bytes;
}

std::string Content::digest(std::string_view prefix) const {
  Hasher hasher;
  hasher.add(prefix);
  Reader reader(*this);
  for (auto piece = reader.next(); !piece.empty(); piece = reader.next()) hasher.add(piece);
  return hasher.hex();
}

void Content::save(const fs::path& file) const {
  fill_atomically(file, [&](const Fd& draft) {
    Reader reader(*this);
    for (auto piece = reader.next(); !piece.empty(); piece = reader.next()) write_all(draft, piece);
  });
}

std::string_view Content::Reader::next() {
  const auto& content = *content_;
  if (done_ == content.size_) return {};
  if (!content.is_large()) {
    done_ = content.size_;
    return content.bytes_;
  }
  buffer_.resize(std::min<std::uint64_t>(256 << 10, content.size_ - done_));
  const auto count = TEMP_FAILURE_RETRY(::pread(content.file_->get(), buffer_.data(), buffer_.size(),
                                                static_cast<off_t>(content.offset_ + done_)));
  if (count < 0) throw_errno("cannot read a stored value");
  if (count == 0) throw Error("a stored value was cut short while it was read", "Run the command again.");
  done_ += count;
  return {buffer_.data(), static_cast<std::size_t>(count)};
}

Content Content::Spool::begin(std::uint64_t size) {
  Content content;
  if (folder_.empty() || in_memory_ + size <= most_in_memory) {
    in_memory_ += size;
    return content;
  }
  if (!file_) {
    const auto name = folder_ / (".draft-" + random_hex(6));
    file_ = std::make_shared<Fd>(open_file(name, O_RDWR | O_CREAT | O_EXCL));
    fs::remove(name);
  }
  content.file_ = file_;
  content.offset_ = in_file_;
  return content;
}

void Content::Spool::append(Content& latest, std::string_view bytes) {
  if (latest.is_large()) {
    write_all(*file_, bytes);
    in_file_ += bytes.size();
  } else {
    latest.bytes_ += bytes;
  }
  latest.size_ += bytes.size();
}

}  // namespace vprov
