// A volume can be neither renamed nor labelled, so empty volumes beside it say what state it is in.
#include "engine/storage/box_volumes.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "engine/storage/box_copies.h"

namespace vprov::libvirt {
namespace {

const char* const box_volume_start = "vprov-box-";
const char* const complete_mark = "complete";
const char* const forgotten_mark = "forgotten";

std::string box_prefix(const std::string& box_id) {
  return box_volume_start + box_id + "+";
}

HostLock lock_box(const Connection& connection, const std::string& prefix, Task& task) {
  return {connection, fmt::format("the upload of {}*", prefix), task};
}

std::string drive_name(const BoxImage& box, std::size_t index) {
  return fmt::format("{}{}.qcow2", box_prefix(box.id), index);
}

// Empty unless every drive is there, whole.
std::vector<std::string> complete_drives(const Pool& pool, const BoxImage& box) {
  std::vector<std::string> paths;
  if (!pool.find(box_prefix(box.id) + complete_mark)) return {};
  for (std::size_t index = 0; index < box.drives.size(); ++index) {
    const auto volume = pool.find(drive_name(box, index));
    if (!volume) return {};
    paths.push_back(volume.path());
  }
  return paths;
}

// The first mark goes first and the other last, so that a crash in between leaves both of them true.
void remove_box(const Pool& pool, const std::string& prefix) {
  if (const auto mark = pool.find(prefix + complete_mark)) mark.remove();
  for (const auto& volume : pool.volumes(prefix)) {
    if (volume.name() != prefix + forgotten_mark) volume.remove();
  }
  if (const auto mark = pool.find(prefix + forgotten_mark)) mark.remove();
}

void upload_box(const Pool& pool, const BoxImage& box, Task& task) {
  std::uint64_t total = 0;
  for (const auto& drive : box.drives) {
    if (!fs::exists(drive.file)) {
      throw Error(fmt::format("the box '{}' has lost its disk {}", box.name, drive.file),
                  "Add the box again.");
    }
    total += fs::file_size(drive.file);
  }
  pool.refresh();
  pool.require_space(total, fmt::format("the box '{}'", box.name));

  const auto label = fmt::format("copying the box '{}' to the pool '{}'", box.name, pool.name());
  std::uint64_t before = 0;
  for (std::size_t index = 0; const auto& drive : box.drives) {
    const auto size = fs::file_size(drive.file);
    std::ifstream source(drive.file, std::ios::binary);
    pool.create({drive_name(box, index++), size}).upload(source, [&](std::uint64_t done) {
      if (task.stop().stop_requested()) throw Cancelled();
      task.progress(label, before + done, total);
    });
    before += size;
  }
  pool.create({box_prefix(box.id) + complete_mark});
}

}  // namespace

bool backs_any_volume(const Connection& connection, const Pool& pool, const std::string& prefix) {
  std::set<std::string> paths;
  for (const auto& volume : pool.volumes(prefix)) paths.insert(volume.path());
  return std::ranges::any_of(Pool::all_running(connection), [&](const Pool& other) {
    return std::ranges::any_of(other.volumes(),
                               [&](const Volume& volume) { return paths.contains(volume.backing_path()); });
  });
}

BoxVolumes::BoxVolumes(const Pool& pool, const BoxImage& box, Task& task)
    : lock_(lock_box(pool.connection(), box_prefix(box.id), task)), paths_(complete_drives(pool, box)) {
  note_box_copy(box.id, pool.connection().daemon());
  const auto prefix = box_prefix(box.id);
  if (!paths_.empty()) {
    if (const auto mark = pool.find(prefix + forgotten_mark)) mark.remove();
    return;
  }
  remove_box(pool, prefix);
  try {
    upload_box(pool, box, task);
  } catch (...) {
    remove_box(pool, prefix);
    throw;
  }
  paths_ = complete_drives(pool, box);
}

void forget_box_volumes(const Connection& connection, const std::string& box_id, Task& task) {
  const auto prefix = box_prefix(box_id);
  const auto lock = lock_box(connection, prefix, task);
  start_pool_if_present(connection, "default");
  for (const auto& pool : Pool::all_running(connection)) {
    if (pool.volumes(prefix).empty() || pool.find(prefix + forgotten_mark)) continue;
    pool.create({prefix + forgotten_mark});
  }
}

void remove_forgotten_box_volumes(const Connection& connection, Task& task) {
  for (const auto& pool : Pool::all_running(connection)) {
    for (const auto& volume : pool.volumes(box_volume_start)) {
      const auto name = volume.name();
      const auto prefix = name.substr(0, name.find('+') + 1);
      if (name != prefix + forgotten_mark) continue;
      const auto lock = lock_box(connection, prefix, task);
      if (pool.find(name) && !backs_any_volume(connection, pool, prefix)) remove_box(pool, prefix);
    }
  }
}

}  // namespace vprov::libvirt
