#include "box/download/resumable.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "box/format/document.h"
#include "box/store/workspace.h"

namespace vprov::box {
namespace {

constexpr const char* validator_file = "edition";

fs::path downloads_folder() {
  return data_home() / "downloads";
}

std::string download_lock(const fs::path& folder) {
  return "download " + folder.filename().string();
}

// The size and the server's own mark, which ends the text if there is one.
std::string validator_of(const Response& response) {
  return fmt::format("{}\n{}", response.total, response.validator);
}

}  // namespace

ResumableDownload::ResumableDownload(Address url, Task& task)
    : url_(std::move(url)),
      task_(task),
      folder_(downloads_folder() / hex_digest(url_.without_login()).substr(0, 32)),
      file_(folder_ / "partial"),
      lock_(wait_for_lock(download_lock(folder_), "another download of " + url_.shown(), task)) {}

ResumableDownload::~ResumableDownload() {
  std::error_code missing;
  if (!keep_ || fs::is_empty(file_, missing) || missing) fs::remove_all(folder_, missing);
}

void ResumableDownload::discard() {
  fs::remove_all(folder_);
}

Address ResumableDownload::run(const HttpClient& client, Checked checked, const Watch& watch) {
  keep_ = true;
  const bool started = fs::exists(file_) && fs::exists(folder_ / validator_file);
  if (started && (checked == Checked::by_checksum || !read_file(folder_ / validator_file).ends_with('\n'))) {
    try {
      return receive(client, fs::file_size(file_), watch);
    } catch (const RangeRefused&) {
      task_.say("The earlier download cannot be continued; starting again");
    }
  }
  return receive(client, 0, watch);
}

Address ResumableDownload::receive(const HttpClient& client, std::uint64_t offset, const Watch& watch) {
  Fd out;
  std::string head;
  std::uint64_t size = 0;
  std::uint64_t total = 0;
  const auto label = "Downloading " + printable(url_.file_name());

  const auto begin = [&](const Response& response) {
    resumed_ = response.offset > 0;
    if (resumed_ &&
        (response.offset != offset || validator_of(response) != read_file(folder_ / validator_file))) {
      throw RangeRefused();
    }
    if (!resumed_) {
      discard();
      write_atomically(folder_ / validator_file, validator_of(response));
    }
    out = open_file(file_, O_WRONLY | O_CREAT | O_APPEND);
    head = head_of(file_);
    size = response.offset;
    total = response.total;
    if (resumed_) task_.say(fmt::format("Resuming the download after {} bytes", size));
  };
  const auto take = [&](std::string_view bytes) {
    keep_ = false;  // Unless these bytes are accepted, and there is room for them.
    head += bytes.substr(0, head_size - head.size());
    size += bytes.size();
    if (watch) watch(head, size);
    try {
      write_all(out, bytes);
    } catch (const Error& error) {
      throw Error({folder_.string()}, error.what(), "Check the disk's free space.");
    }
    keep_ = true;
    task_.progress(label, size, total);
  };

  auto found_at = client.get(url_, {offset, begin, take});
  if (size < total) {
    throw CutOff(fmt::format("cannot download {}: the download was cut off", url_.shown()),
                 "Run the command again to resume.");
  }
  keep_ = false;
  return found_at;
}

std::size_t ResumableDownload::discard_abandoned() {
  std::size_t count = 0;
  for (const auto& folder : entries_of(downloads_folder())) {
    if (!is_id(folder)) continue;
    if (const auto abandoned = try_lock(download_lock(folder))) count += fs::remove_all(folder) > 0 ? 1 : 0;
  }
  return count;
}

}  // namespace vprov::box
