#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "engine/connection.h"
#include "sdk/task.h"

namespace vprov::libvirt {

class Volume {
 public:
  explicit Volume(VolumeHandle handle) : handle_(std::move(handle)) {}

  // False for a volume that was not found.
  explicit operator bool() const { return handle_ != nullptr; }

  std::string name() const;
  std::string path() const;
  std::string format() const;
  std::string backing_path() const;
  virStorageVolInfo info() const;
  std::string last_write() const { return query("/volume/target/timestamps/mtime"); }
  std::uint64_t file_size() const;

  // Never shrinks it.
  void grow_to(std::uint64_t size) const;
  void remove() const;

  // `report` hears how many bytes have gone, and may throw to give up.
  void upload(std::istream& source, const std::function<void(std::uint64_t)>& report) const;

 private:
  std::string query(const char* xpath) const;

  friend class Pool;
  VolumeHandle handle_;
};

struct NewVolume {
  std::string name;
  std::uint64_t size = 0;
  std::string format = "raw";
  std::string backing_path;  // A qcow2 file.
  bool is_firmware = false;  // libvirt gives QEMU no right to read that, so everyone gets it.
};

// A running storage pool.
class Pool {
 public:
  // Starts it if need be. A missing pool is created if it is the default one, or if there is a `folder`.
  static Pool open(const Connection& connection, const std::string& name, const std::string& folder,
                   Task& task);
  static std::optional<Pool> open_if_present(const Connection& connection, const std::string& name);
  static std::vector<Pool> all_running(const Connection& connection);

  const Connection& connection() const { return *connection_; }
  std::string name() const;
  Volume find(const std::string& name) const;
  // With `content`, it holds what a guest would see in that one.
  Volume create(const NewVolume& volume, const Volume* content = nullptr) const;
  // A volume that holds `bytes`, in place of any with that name.
  Volume replace(const NewVolume& wanted, const std::string& bytes) const;
  std::vector<Volume> volumes(const std::string& prefix = {}) const;

  // Notices files that came or went behind libvirt's back.
  void refresh() const;
  void require_space(std::uint64_t bytes, const std::string& purpose) const;

 private:
  Pool(const Connection& connection, PoolHandle handle)
      : connection_(&connection), handle_(std::move(handle)) {}

  const Connection* connection_;
  PoolHandle handle_;
};

// For a pool that may have been left stopped when the host restarted.
void start_pool_if_present(const Connection& connection, const std::string& name);

}  // namespace vprov::libvirt
