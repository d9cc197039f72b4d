#pragma once

#include <mutex>

#include "engine/daemons.h"
#include "engine/storage/pool.h"
#include "sdk/guest/identity.h"
#include "sdk/provider.h"
#include "sdk/stage_images.h"

namespace vprov::libvirt {

// The image of a stage is a copy of its scratch machine's overlays, the volumes vprov-cache-ID+N.qcow2. They
// are backed by the layer below, and in the end by the box.
class CachedVolumes : public StageImages {
 public:
  CachedVolumes(const Owner& owner, Provider& provider, Daemons& daemons)
      : owner_(owner), provider_(provider), daemons_(daemons) {}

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
  Daemons& daemons_;
  std::mutex mutex_;
};

// The paths of the machine's cached image, in the order of its box's drives. None if it has no such image.
std::vector<std::string> cached_drives(const Instance& machine, const Pool& pool);

// The identity that a machine from such an image still needs, if any. Its keys are made while it boots.
class FirstIdentity {
 public:
  FirstIdentity(const Instance& machine, const std::stop_token& stop);

  // For GuestSetup::first.
  std::string code() const { return identity_ ? identity_->script() : ""; }
  void note_given();

 private:
  fs::path mark_;
  std::optional<NewIdentity> identity_;
};

}  // namespace vprov::libvirt
