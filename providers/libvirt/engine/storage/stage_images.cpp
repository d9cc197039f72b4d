#include "engine/storage/stage_images.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "config/scratch.h"
#include "engine/storage/box_volumes.h"
#include "engine/storage/storage.h"
#include "engine/storage/volume_copy.h"
#include "sdk/ssh/ssh.h"

namespace vprov::libvirt {
namespace {

// An image's place is "URI POOL". Its notes have the number of its "drives", and the "identity" that its
// machines need.

std::string uri_at(const StageImage& image) {
  return image.place.substr(0, image.place.find(' '));
}

std::string pool_at(const StageImage& image) {
  return image.place.substr(image.place.find(' ') + 1);
}

std::string cache_prefix(const StageImage& image) {
  return "vprov-cache-" + image.id + "+";
}

std::string layer_file(std::size_t drive) {
  return fmt::format("{}.qcow2", drive);
}

// Empty unless all are there.
std::vector<Volume> drives_of(const StageImage& image, const Pool& pool) {
  std::vector<Volume> drives;
  while (drives.size() < image.notes.at("drives").get<std::size_t>()) {
    drives.push_back(pool.find(cache_prefix(image) + layer_file(drives.size())));
    if (!drives.back()) return {};
  }
  return drives;
}

std::uint64_t size_of(const StageImage& image, const Pool& pool) {
  pool.refresh();  // Or each would pass for the empty raw file that it began as.
  std::uint64_t size = 0;
  for (const auto& drive : drives_of(image, pool)) size += drive.file_size();
  return size;
}

// Only the header changes. An empty `backing` is none.
void set_backing(const fs::path& file, const std::string& backing, Task& task) {
  Program rebase{{"qemu-img", "rebase", "-u", "-f", "qcow2", "-b", backing, file}};
  if (!backing.empty()) rebase.argv.insert(rebase.argv.end() - 1, {"-F", "qcow2"});
  if (const auto result = capture(rebase, {}, task.stop()); result.status != 0) {
    throw Error(fmt::format("cannot attach a cached image to its base: {}", trim(result.err)));
  }
}

}  // namespace

Json CachedVolumes::felt_settings(const MachineSpec& scratch) const {
  return felt_settings_of(scratch, owner_.root);
}

std::optional<ImageBase> CachedVolumes::find_base(const Instance& machine) {
  if (!machine.box) return std::nullopt;
  const auto config = read_config(machine.spec, owner_.root);
  const auto daemon = daemons_.of(machine);
  // Who logs in makes no difference to an image.
  const auto uri = daemon.is_remote() ? daemon.name() : daemon.uri;
  return ImageBase{digest_of(*machine.box), machine.box->architecture, {.place = uri + " " + config.pool}};
}

ImageBase CachedVolumes::obtain_base(const Instance& machine, Task& /*task*/) {
  if (auto base = find_base(machine)) return std::move(*base);
  throw Error(machine.spec.where, "a machine without a box has nothing to cache a stage on",
              "Remove cache:.");
}

// A box's id is another on each host. Its files never change, so they are read once.
std::string CachedVolumes::digest_of(const BoxImage& box) {
  const std::lock_guard lock(mutex_);
  const auto known = data_home() / "cache" / "boxes" / box.id;
  if (fs::exists(known)) return read_file(known);
  auto content = Json::array({static_cast<int>(box.format), box.uefi_only, box.memory, box.cpus});
  for (const auto& drive : box.drives)
    content.push_back({hex_digest_of_file(drive.file), drive.virtual_size});
  auto digest = hex_digest(to_text(content));
  write_atomically(known, digest);
  return digest;
}

std::uint64_t CachedVolumes::save(Instance& scratch, StageImage& image, Task& task) {
  // cloud-init has authorised the scratch machine's own key, if it has one.
  const auto login_key = fs::exists(ssh::private_key_file(scratch)) ? ssh::public_key(scratch) : "";
  auto guest = provider_.connect(scratch);
  const auto identity = forget_identity(*guest, HostKeys::stay, login_key, task);
  guest->require("write out the guest's files", "sync", As::user, {}, task.stop());  // It may not shut down.
  guest.reset();
  provider_.halt(scratch, Halt::graceful, task);

  const auto& connection = daemons_.reconnect(uri_at(image));
  const auto config = read_config(scratch.spec, owner_.root);
  const Storage storage(connection, owner_.id, scratch, {}, config, task);
  const auto pool = Pool::open(connection, config.pool, {}, task);
  image.notes = {{"drives", scratch.box.value().drives.size()}, {"identity", identity}};
  for (std::size_t drive = 0; drive < scratch.box->drives.size(); ++drive) {
    copy_volume(pool, storage.overlay_name(drive), cache_prefix(image) + layer_file(drive), task);
  }
  return size_of(image, pool);
}

std::optional<Pool> CachedVolumes::pool_of(const StageImage& image) {
  return Pool::open_if_present(daemons_.reconnect(uri_at(image)), pool_at(image));
}

bool CachedVolumes::has(const StageImage& image) {
  const auto pool = pool_of(image);
  const auto drives = pool ? drives_of(image, *pool) : std::vector<Volume>{};
  return !drives.empty() && std::ranges::all_of(drives, [&](const Volume& drive) {
    const fs::path backing = drive.backing_path();  // Not known while a busy pool takes it for a raw file.
    return backing.empty() || pool->find(backing.filename());
  });
}

bool CachedVolumes::remove(const StageImage& image, Task& task) {
  const auto& connection = daemons_.reconnect(uri_at(image));
  const auto pool = pool_of(image);
  if (!pool) return true;
  if (backs_any_volume(connection, *pool, cache_prefix(image))) return false;
  for (const auto& volume : pool->volumes(cache_prefix(image))) volume.remove();
  remove_forgotten_box_volumes(connection, task);
  return true;
}

void CachedVolumes::send(const StageImage& image, Parcel& parcel, Task& task) {
  if (!has(image)) throw Error("its volumes are gone from the pool", "Build it again with --refresh-cache.");
  const auto pool = pool_of(image).value();
  for (std::size_t drive = 0; const auto& volume : drives_of(image, pool)) {
    const auto file = parcel.folder / layer_file(drive++);
    download_volume(pool, volume.name(), file, task);
    set_backing(file, {}, task);
  }
  parcel.notes = {{"identity", image.notes.at("identity")}};
}

std::uint64_t CachedVolumes::receive(const Instance& scratch, const Parcel& parcel, StageImage& image,
                                     Task& task) {
  const auto config = read_config(scratch.spec, owner_.root);
  const auto pool = Pool::open(daemons_.reconnect(uri_at(image)), config.pool, config.pool_path, task);
  auto below = cached_drives(scratch, pool);
  std::optional<BoxVolumes> box;
  if (below.empty()) below = box.emplace(pool, scratch.box.value(), task).paths();

  image.notes = {{"drives", below.size()}, {"identity", parcel.notes.at("identity").get<Identity>()}};
  for (std::size_t drive = 0; drive < below.size(); ++drive) {
    const auto file = parcel.folder / layer_file(drive);
    set_backing(file, below[drive], task);
    upload_volume(pool, file, cache_prefix(image) + layer_file(drive), task);
  }
  return size_of(image, pool);
}

std::vector<std::string> cached_drives(const Instance& machine, const Pool& pool) {
  if (!machine.image || machine.image->id.empty()) return {};
  std::vector<std::string> paths;
  for (const auto& drive : drives_of(*machine.image, pool)) paths.push_back(drive.path());
  if (paths.empty())
    throw Error(fmt::format("its cached image is gone from the pool '{}'", pool.name()),
                "Build it again with --refresh-cache.");
  return paths;
}

FirstIdentity::FirstIdentity(const Instance& machine, const std::stop_token& stop)
    : mark_(machine.folder / "has-own-identity") {
  if (!machine.image || machine.image->id.empty() || fs::exists(mark_)) return;
  identity_.emplace(machine.image->notes.at("identity").get<Identity>(), stop);
}

void FirstIdentity::note_given() {
  if (identity_) write_atomically(mark_, "");
  identity_.reset();
}

}  // namespace vprov::libvirt
