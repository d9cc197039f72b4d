#include "sdk/folders/copy/outgoing_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/shell_code.h"
#include "base/text.h"

namespace vprov {
namespace {

constexpr std::int64_t outgoing_piece = 256 << 10;

}  // namespace

OutgoingFiles::OutgoingFiles(const HostFolder& host, const FileStates& files, Form form, Report report)
    : host_(host), files_(files), next_(files.begin()), report_(std::move(report)) {
  for (const auto& [name, state] : files) total_ += state.kind == FileKind::file ? state.size : 0;
  if (form == Form::tar) tar_.emplace(piece_);
}

OutgoingFiles::int_type OutgoingFiles::underflow() {
  piece_.clear();
  while (std::ssize(piece_) < outgoing_piece) {
    if (missing_ > 0) {
      read_on();
      continue;
    }
    piece_ += std::exchange(closing_, {});
    if (next_ == files_.end()) {
      if (tar_) tar_->finish();
      break;
    }
    begin(next_->first, next_->second);
    ++next_;
  }
  report_(done_, total_);
  setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
  return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
}

void OutgoingFiles::begin(const std::string& name, const FileState& state) {
  const bool is_link = state.kind == FileKind::link;
  const bool is_file = state.kind == FileKind::file;
  const auto target = is_link ? host_.target_of(name) : "";
  file_ = is_file ? host_.open(name) : Fd();
  if ((is_file && !file_) || (is_link && target.empty())) return;  // It has gone meanwhile.
  missing_ = is_file ? state.size : 0;

  const auto path = "./" + name;
  if (tar_) {
    const unsigned type = is_link ? S_IFLNK : is_file ? S_IFREG : S_IFDIR;
    return tar_->begin({path, type | state.mode, missing_, state.modified, target});
  }
  piece_ += fmt::format("f={}\n", shell_quote(path));
  if (is_link) {
    piece_ += fmt::format("rm -f \"$f\"; ln -s -- {} \"$f\"\n", shell_quote(target));
    return;
  }
  piece_ += is_file ? "rm -f \"$f\"; exec >\"$f\"\n" : "mkdir -p \"$f\"\n";
  closing_ = fmt::format("chmod {:o} \"$f\"; touch -d @{} \"$f\"\n", state.mode, state.modified);
}

// A file that has shrunk is filled up. Its stamp has changed, so the next round sends it again.
void OutgoingFiles::read_on() {
  std::string bytes(std::min(missing_, outgoing_piece), '\0');
  const auto count = TEMP_FAILURE_RETRY(::read(file_.get(), bytes.data(), bytes.size()));
  if (count < 0) throw_errno("cannot read " + std::prev(next_)->first);
  if (count > 0) bytes.resize(count);
  missing_ -= std::ssize(bytes);
  done_ += bytes.size();
  if (tar_) {
    tar_->write(bytes);
  } else {
    piece_ += print_code(bytes) + " || exit\n";
  }
}

}  // namespace vprov
