#include "engine/storage/host_files.h"

#include <fmt/core.h>

#include <fstream>

#include "base/digest.h"
#include "config/names.h"
#include "engine/storage/storage.h"

namespace vprov::libvirt {
namespace {

bool grants(const fs::path& path, fs::perms wanted) {
  return (fs::status(path).permissions() & wanted) == wanted;
}

bool is_open_to_all(const fs::path& file) {
  for (auto folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (!grants(folder, fs::perms::others_exec)) return false;
  }
  return grants(file, fs::perms::others_read);
}

}  // namespace

DomainParts::File within_qemus_reach(const std::string& path, const Pool& pool, const std::string& project,
                                     Task& task, bool is_firmware) {
  // libvirt may be able to read it where the user cannot.
  std::error_code hidden;
  if (!fs::is_regular_file(path, hidden)) return {path, "raw"};
  std::ifstream source(path, std::ios::binary);
  if (!source) return {path, "raw"};
  const auto file = fs::canonical(path);
  if (is_open_to_all(file)) return {is_open_to_all(path) ? path : file.string(), "raw", true};

  const auto size = fs::file_size(file);
  const auto version = hex_digest(
      fmt::format("{} {} {}", file.string(), size, fs::last_write_time(file).time_since_epoch().count()));
  const auto name = fmt::format("{}copy+{}+{}", shared_volume_prefix(project), version.substr(0, 12),
                                plain_name(file.filename()));
  const auto lock = lock_named_disk(pool, name, task);
  // A copy starts empty, so one that was cut short is too small.
  if (const auto old = pool.find(name)) {
    if (old.file_size() == size) return {old.path(), "raw"};
    old.remove();
  }
  const auto label = "copying " + file.filename().string() + " for QEMU";
  pool.require_space(size, "a copy of " + path);
  const auto copy = pool.create({.name = name, .is_firmware = is_firmware});
  copy.upload(source, [&](std::uint64_t done) {
    if (task.stop().stop_requested()) throw Cancelled();
    task.progress(label, done, size);
  });
  return {copy.path(), "raw"};
}

}  // namespace vprov::libvirt
