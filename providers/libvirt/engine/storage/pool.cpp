#include "engine/storage/pool.h"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <sstream>

#include "base/stop.h"
#include "base/text.h"
#include "config/xml.h"
#include "engine/host/session.h"
#include "engine/host_lock.h"

namespace vprov::libvirt {
namespace {

std::string default_pool_folder(const Connection& connection) {
  return libvirt_data_folder(connection.daemon()) / "images";
}

PoolHandle look_up_pool(const Connection& connection, const std::string& name) {
  PoolHandle pool(if_present(virStoragePoolLookupByName(connection, name.c_str()), "look for a pool"));
  // libvirt allows one pool a folder, and virt-manager may have given that one another name.
  if (!pool && name == "default") {
    pool.reset(virStoragePoolLookupByTargetPath(connection, default_pool_folder(connection).c_str()));
  }
  return pool;
}

// Another machine may just have started the pool.
void checked_unless_active(int status, const std::string& action) {
  if (status < 0 && virGetLastErrorCode() != VIR_ERR_OPERATION_INVALID) throw_libvirt_error(action);
}

PoolHandle define_pool(const Connection& connection, const std::string& name, const std::string& folder) {
  const auto hint =
      fmt::format("Name one that `virsh -c {} pool-list` shows, with libvirt.storage_pool_name.",
                  shell_quote(connection.daemon().uri));
  if (name != "default" && folder.empty()) {
    throw Error(fmt::format("libvirt has no storage pool '{}'", name), hint);
  }
  const auto path = text_element("path", folder.empty() ? default_pool_folder(connection) : folder);
  const auto xml =
      element("pool", {{"type", "dir"}}, {text_element("name", name), element("target", {}, {path})});
  PoolHandle pool(virStoragePoolDefineXML(connection, xml.str().c_str(), 0));
  if (!pool) throw_libvirt_error(fmt::format("create the storage pool '{}'", name), hint);
  checked_unless_active(virStoragePoolBuild(pool.get(), 0), "create the folder of a storage pool");
  checked(virStoragePoolSetAutostart(pool.get(), 1), "set up a storage pool");
  return pool;
}

}  // namespace

std::string Volume::name() const {
  return virStorageVolGetName(handle_.get());
}

std::string Volume::path() const {
  return take_text(virStorageVolGetPath(handle_.get()), "locate the volume " + name());
}

std::string Volume::query(const char* xpath) const {
  const auto xml = take_text(virStorageVolGetXMLDesc(handle_.get(), 0), "read the volume " + name());
  return xml.empty() ? "" : pugi::xpath_query(xpath).evaluate_string(parse_xml(xml));
}

std::string Volume::format() const {
  const auto format = query("/volume/target/format/@type");
  return format.empty() || format == "iso" ? "raw" : format;
}

std::string Volume::backing_path() const {
  return query("/volume/backingStore/path");
}

std::uint64_t Volume::file_size() const {
  virStorageVolInfo info{};
  checked(virStorageVolGetInfoFlags(handle_.get(), &info, VIR_STORAGE_VOL_GET_PHYSICAL),
          "measure the volume " + name());
  return info.allocation;
}

virStorageVolInfo Volume::info() const {
  virStorageVolInfo info{};
  checked(virStorageVolGetInfo(handle_.get(), &info), "measure the volume " + name());
  return info;
}

void Volume::grow_to(std::uint64_t size) const {
  if (info().capacity < size) {
    checked(virStorageVolResize(handle_.get(), size, 0), "enlarge the volume " + name());
  }
}

void Volume::remove() const {
  // libvirt goes on building a volume for a vprov that was killed, and will not remove it meanwhile.
  constexpr int most_attempts = 100;
  for (int attempt = 1; virStorageVolDelete(handle_.get(), 0) < 0 && !last_error_is_absence(); ++attempt) {
    if (virGetLastErrorCode() != VIR_ERR_OPERATION_INVALID || attempt == most_attempts) {
      throw_libvirt_error("remove a volume");
    }
    pause_for(Seconds(0.1), {});
  }
}

void Volume::upload(std::istream& source, const std::function<void(std::uint64_t)>& report) const {
  const auto action = "write the volume " + name();
  const StreamHandle stream(checked(virStreamNew(virStorageVolGetConnect(handle_.get()), 0), action));
  checked(virStorageVolUpload(handle_.get(), stream.get(), 0, 0, 0), action);
  try {
    std::string chunk(std::size_t{1} << 20, '\0');
    std::uint64_t done = 0;
    while (const auto count = source.read(chunk.data(), std::ssize(chunk)).gcount()) {
      for (std::streamsize sent = 0; sent < count;) {
        sent += checked(virStreamSend(stream.get(), chunk.data() + sent, count - sent), action);
      }
      report(done += count);
    }
    if (!source.eof()) throw Error(fmt::format("cannot {}: its source cannot be read", action));
  } catch (...) {
    virStreamAbort(stream.get());
    throw;
  }
  checked(virStreamFinish(stream.get()), action);
}

void start_pool_if_present(const Connection& connection, const std::string& name) {
  const auto pool = look_up_pool(connection, name);
  if (!pool || virStoragePoolIsActive(pool.get()) == 1) return;
  checked_unless_active(virStoragePoolCreate(pool.get(), 0),
                        fmt::format("start the storage pool '{}'", name));
}

Pool Pool::open(const Connection& connection, const std::string& name, const std::string& folder,
                Task& task) {
  auto pool = look_up_pool(connection, name);
  if (!pool || virStoragePoolIsActive(pool.get()) != 1) {
    const HostLock lock(connection, "libvirt's storage pools", task);
    pool = look_up_pool(connection, name);
    if (!pool) pool = define_pool(connection, name, folder);
    start_pool_if_present(connection, name);
  }
  if (!folder.empty() && !PoolHandle(virStoragePoolLookupByTargetPath(connection, folder.c_str()))) {
    task.warn(fmt::format("storage_pool_path has no effect: the pool '{}' already exists elsewhere", name));
  }
  return Pool(connection, std::move(pool));
}

std::optional<Pool> Pool::open_if_present(const Connection& connection, const std::string& name) {
  start_pool_if_present(connection, name);
  auto pool = look_up_pool(connection, name);
  return pool ? std::optional(Pool(connection, std::move(pool))) : std::nullopt;
}

std::vector<Pool> Pool::all_running(const Connection& connection) {
  std::vector<Pool> pools;
  for (auto& handle : list_all<PoolHandle>(virConnectListAllStoragePools, connection,
                                           VIR_CONNECT_LIST_STORAGE_POOLS_ACTIVE)) {
    pools.push_back(Pool(connection, std::move(handle)));
  }
  return pools;
}

std::string Pool::name() const {
  return virStoragePoolGetName(handle_.get());
}

Volume Pool::find(const std::string& name) const {
  return Volume(
      VolumeHandle(if_present(virStorageVolLookupByName(handle_.get(), name.c_str()), "look for " + name)));
}

Volume Pool::create(const NewVolume& volume, const Volume* content) const {
  const auto xml = element(
      "volume", {},
      {text_element("name", volume.name), text_element("capacity", std::to_string(volume.size)),
       text_element("allocation", "0"),
       element("target", {},
               {element("format", {{"type", volume.format}}),
                only_if(volume.format == "qcow2", text_element("compat", "1.1")),
                only_if(volume.is_firmware, element("permissions", {}, {text_element("mode", "0644")}))}),
       only_if(!volume.backing_path.empty(), element("backingStore", {},
                                                     {text_element("path", volume.backing_path),
                                                      element("format", {{"type", "qcow2"}})}))});
  return Volume(VolumeHandle(
      checked(content != nullptr
                  ? virStorageVolCreateXMLFrom(handle_.get(), xml.str().c_str(), content->handle_.get(), 0)
                  : virStorageVolCreateXML(handle_.get(), xml.str().c_str(), 0),
              "create the volume " + volume.name)));
}

Volume Pool::replace(const NewVolume& wanted, const std::string& bytes) const {
  if (const auto old = find(wanted.name)) old.remove();
  auto volume = create(wanted);
  std::istringstream source(bytes);
  volume.upload(source, [](std::uint64_t) {});
  return volume;
}

std::vector<Volume> Pool::volumes(const std::string& prefix) const {
  std::vector<Volume> found;
  for (auto& handle : list_all<VolumeHandle>(virStoragePoolListAllVolumes, handle_.get())) {
    if (Volume volume(std::move(handle)); volume.name().starts_with(prefix)) {
      found.push_back(std::move(volume));
    }
  }
  return found;
}

void Pool::refresh() const {
  // libvirt declines while it is building any volume in the pool, and then its last look has to do.
  virStoragePoolRefresh(handle_.get(), 0);
}

void Pool::require_space(std::uint64_t bytes, const std::string& purpose) const {
  const auto free_bytes = [&] {
    virStoragePoolInfo info{};
    checked(virStoragePoolGetInfo(handle_.get(), &info), "measure a storage pool");
    return info.available;
  };
  if (free_bytes() >= bytes) return;
  refresh();
  if (const auto available = free_bytes(); available < bytes) {
    throw Error(fmt::format("the storage pool '{}' is full: {} needs {} MiB, and {} MiB are free", name(),
                            purpose, bytes >> 20, available >> 20),
                "Free some space, or choose another pool with libvirt.storage_pool_name.");
  }
}

}  // namespace vprov::libvirt
