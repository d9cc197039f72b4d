#pragma once

#include "engine/machine/machine.h"
#include "engine/snapshots/exports.h"
#include "engine/snapshots/saved_volume.h"
#include "sdk/snapshots.h"

namespace vprov::libvirt {

// A copy is a set of volumes beside the machine's own, equal byte for byte, and one more for its memory.
class VolumeSnapshots : public Snapshots {
 public:
  VolumeSnapshots(const Owner& owner, Daemons& daemons) : owner_(owner), daemons_(daemons) {}

  void flush(const Instance& machine, Task& task) override;
  void freeze(const Instance& machine) override;
  void thaw(const Instance& machine) override;
  Json save(const Instance& machine, const std::string& id, Task& task) override;
  bool prepare_memory(const Instance& machine, Task& task) override;
  Json save_memory(const Instance& machine, const std::string& id, Task& task) override;
  void carry_on(const Instance& machine, Task& task) override;
  void prepare_restore(const Instance& machine, const SavedDisks& saved, const std::string& id,
                       Task& task) override;
  void adopt(Instance& machine, const SavedDisks& saved, const std::string& id, Task& task) override;
  bool has_adopted(const Instance& machine, const std::string& id) override;
  void prune(const Instance& machine, const std::set<std::string>& kept, Task& task) override;
  Exports* exports() override { return &exports_; }

 private:
  struct Disks {
    std::vector<SavedVolume> own;
    std::vector<std::string> users;  // Paths.
  };

  Disks disks_of(const Instance& machine) const;
  std::optional<Domain> find(const Instance& machine) const;
  ssh::Target target_of(const Instance& machine) const;
  std::vector<Pool> pools_of(const Instance& machine) const;
  std::string prefix(const Instance& machine, const std::string& id) const;
  void keep_pending_memory(const Instance& machine, const std::set<std::string>& kept, Task& task) const;
  // False if one of them stays as it is.
  bool restore_shared_disks(const Instance& machine, const SavedDisks& saved, Task& task) const;
  void remove_sets(const Instance& machine, const std::function<bool(const std::string&)>& is_unwanted) const;

  const Owner& owner_;
  Daemons& daemons_;
  VolumeExports exports_{owner_, daemons_};
};

}  // namespace vprov::libvirt
