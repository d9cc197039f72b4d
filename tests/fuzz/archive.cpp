// Archives from guests, engines and registries.
#include <fmt/core.h>

#include <numeric>

#include "box/format/contents.h"
#include "box/format/unpack.h"
#include "docker/engine/storage/tar.h"
#include "doubles.h"
#include "input.h"
#include "script/download.h"

namespace vprov::fuzz {
namespace {

// With the right checksum in each header, or nearly every change would be refused at once.
std::string as_tar(std::string bytes) {
  constexpr std::size_t block = 512;
  for (std::size_t at = 0; at + block <= bytes.size(); at += block) {
    if (bytes.compare(at + 257, 5, "ustar") != 0) continue;
    bytes.replace(at + 148, 8, 8, ' ');
    const auto* header = reinterpret_cast<const unsigned char*>(&bytes[at]);
    bytes.replace(at + 148, 7, fmt::format("{:06o}", std::accumulate(header, header + block, 0)) + '\0');
  }
  return bytes;
}

// Whatever becomes of `fill`, it may leave only plain files, folders and inner links, and only in its folder.
void require_confined(const auto& fill) {
  const TemporaryFolder top(scratch_folder());
  const auto folder = top.path() / "inside";
  accepts([&] { fill(folder); });
  std::error_code too_deep;
  for (fs::recursive_directory_iterator entry(top.path()), end; entry != end; entry.increment(too_deep)) {
    const auto status = entry->symlink_status(too_deep);
    const auto place = fs::is_symlink(status) ? fs::weakly_canonical(*entry, too_deep) : entry->path();
    if (too_deep) continue;
    require(box::confined(place.lexically_relative(folder)).has_value() && !fs::is_other(status));
    require((status.permissions() & (fs::perms::set_uid | fs::perms::set_gid)) == fs::perms::none);
  }
}

}  // namespace

extern "C" int fuzz_download(const char* data, std::size_t size) {
  const auto tar = as_tar({data, size});
  Parrot guest(tar);
  SilentTask task;
  require_confined(
      [&](const fs::path& folder) { download(guest, size % 2 == 0 ? "." : "d*", folder, task); });
  return 0;
}

extern "C" int fuzz_box_archive(const char* data, std::size_t size) {
  SilentTask task;
  require_confined([&](const fs::path& folder) {
    box::unpack(file_with(as_tar({data, size})), folder, task);
    for (const auto& disk : box::Contents::of(folder).disks)
      require(box::confined(fs::canonical(disk).lexically_relative(folder)).has_value());
  });
  return 0;
}

extern "C" int fuzz_oci_layer(const char* data, std::size_t size) {
  SilentTask task;
  require_confined([&](const fs::path& folder) {
    require(fs::is_regular_file(box::box_file_in_layers({file_with(as_tar({data, size}))}, folder, task)));
  });
  return 0;
}

extern "C" int fuzz_docker_archive(const char* data, std::size_t size) {
  const auto tar = as_tar({data, size});
  accepts([&] { require(docker::first_file_in(tar).size() <= size); });
  accepts([&] {
    const auto from = file_with(tar);
    const auto to = scratch_folder() / "filtered";
    docker::filter_tar(from, to, [](const fs::path& /*path*/) { return true; });
    require(tar.starts_with(read_file(to)));
    require(!docker::filter_tar(from, to, [](const fs::path& /*path*/) { return false; }) &&
            fs::is_empty(to));
  });
  return 0;
}

}  // namespace vprov::fuzz
