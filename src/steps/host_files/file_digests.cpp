#include "steps/host_files/file_digests.h"

#include <fmt/core.h>

#include <chrono>
#include <fstream>

#include "base/formats/digest.h"
#include "base/workers.h"

namespace vprov {
namespace {

constexpr off_t smallest_stored = 64 << 10;
constexpr std::size_t most_stored = 20'000;

// A second write within one tick of the file system's clock would leave the stamp as it is.
bool has_settled(const struct stat& status) {
  using namespace std::chrono;
  const auto changed = seconds(status.st_ctim.tv_sec) + nanoseconds(status.st_ctim.tv_nsec);
  const auto tick = milliseconds(status.st_ctim.tv_nsec == 0 ? 2000 : 20);
  return system_clock::now().time_since_epoch() > changed + tick;
}

}  // namespace

std::string stamp_of(const struct stat& status) {
  return fmt::format("{}:{}:{}:{}.{}:{}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

FileDigests::~FileDigests() {
  // It only saves time, so a failure is none.
  problems_of([&] {
    if (!has_news_ || !fs::is_directory(cache_.parent_path())) return;
    if (stored().size() < most_stored) large_.merge(stored());
    std::string text;
    for (const auto& [stamp, digest] : large_) text += fmt::format("{} {}\n", stamp, digest);
    write_atomically(cache_, text);
  });
}

std::string FileDigests::of(const std::string& path, const struct stat& status) {
  const bool is_large = status.st_size >= smallest_stored;
  auto& known = is_large ? large_ : small_;
  const auto stamp = stamp_of(status);
  if (const auto found = known.find(stamp); found != known.end()) return found->second;
  if (is_large && stored().contains(stamp)) return known[stamp] = stored().at(stamp);

  const bool settled = has_settled(status);
  std::string digest;
  if (!problems_of([&] { digest = hex_digest_of_file(path); }).empty()) {
    return fmt::format("unreadable {} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  if (settled) known[stamp] = digest;
  has_news_ = has_news_ || (settled && is_large);
  return digest;
}

FileDigests::Digests& FileDigests::stored() {
  if (stored_) return *stored_;
  stored_.emplace();
  std::ifstream file(cache_);
  for (std::string stamp, digest; file >> stamp >> digest;) stored_->emplace(stamp, digest);
  return *stored_;
}

}  // namespace vprov
