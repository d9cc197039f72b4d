#pragma once

#include <functional>
#include <mutex>

#include "engine/storage/pool.h"
#include "sdk/provider.h"
#include "sdk/stage_images.h"

namespace vprov::libvirt {

// The image of a stage is a copy of its scratch machine's overlays, the volumes vprov-cache-ID+N.qcow2. They
// are backed by the layer below, and in the end by the box.
class CachedVolumes : public StageImages {
 public:
  using Connect = std::function<const Connection&(const std::string& uri)>;

  CachedVolumes(const Owner& owner, Provider& provider, Connect connect)
      : owner_(owner), provider_(provider), connect_(std::move(connect)) {}

  Json felt_settings(const MachineSpec& scratch) const override;
  std::optional<ImageBase> find_base(const Instance& machine) override;
  ImageBase obtain_base(const Instance& machine, Task& task) override;
  std::uint64_t save(Instance& scratch, StageImage& image, Task& task) override;
  bool has(const StageImage& image) override;
  bool remove(const StageImage& image, Task& task) override;
  void send(const StageImage& image, Parcel& parcel, Task& task) override;
  std::uint64_t receive(const Instance& scratch, const Parcel& parcel, StageImage& image,
                        Task& task) override;

 private:
  std::optional<Pool> pool_of(const StageImage& image);
  std::string digest_of(const BoxImage& box);

  const Owner& owner_;
  Provider& provider_;
  Connect connect_;
  std::mutex mutex_;
};

// The paths of the machine's cached image, in the order of its box's drives. None if it has no such image.
std::vector<std::string> cached_drives(const Instance& machine, const Pool& pool);

// Gives a machine that has come from such an image an identity of its own, unless it has one.
void renew_identity_once(const Instance& machine, Guest& guest, Task& task);

}  // namespace vprov::libvirt
