#include "engine/storage/host_files.h"

#include <fmt/core.h>

#include <fstream>

#include "base/formats/digest.h"
#include "base/paths.h"
#include "config/names.h"
#include "engine/host/facts.h"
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

bool is_on_workstation(const Connection& connection, const std::string& path, const fs::path& root,
                       const char* noun, const Location& where) {
  const auto& daemon = connection.daemon();
  std::error_code hidden;  // libvirt may be able to read it where the user cannot even look.
  const bool is_here = fs::exists(path, hidden);
  if (!daemon.is_remote() && (is_here || hidden)) return true;
  if (daemon.is_remote()) {
    if (is_here && lies_in(path, root.string())) return true;
    const auto there = file_type_on_host(connection, path);
    if (there != fs::file_type::not_found) return is_here && there == fs::file_type::unknown;
    if (is_here) return true;
  }
  throw Error(where,
              fmt::format("there is no {} at {}{}", noun, path,
                          daemon.is_remote() ? ", here or on " + daemon.host : ""),
              "Create it, or correct the path.");
}

DomainParts::File within_qemus_reach(const std::string& path, const Pool& pool, const std::string& project,
                                     Task& task, bool is_firmware) {
  if (pool.connection().daemon().runs_as_user()) return {path, "raw"};
  // libvirt may be able to read it where the user cannot.
  std::error_code hidden;
  if (!fs::is_regular_file(path, hidden)) return {path, "raw"};
  std::ifstream source(path, std::ios::binary);
  if (!source) return {path, "raw"};
  const auto file = fs::canonical(path);
  if (!pool.connection().daemon().is_remote() && is_open_to_all(file))
    return {is_open_to_all(path) ? path : file.string(), "raw", true};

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
