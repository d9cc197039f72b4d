#pragma once

#include <map>

#include "config/domain_xml.h"
#include "engine/domain.h"
#include "engine/folders/virtiofsd.h"

namespace vprov::libvirt {

// How a machine gets its two-way folders: by virtiofs, or as copies where host or guest cannot have that.
// Only a boot can tell, so what it has shown is kept in the machine's folder.
class SharedFolders {
 public:
  SharedFolders(const Instance& machine, const Config& config, Task& task);

  // Lists their devices, or none if they will be copied.
  void prepare(DomainParts& parts) const;
  // If virtiofs is why the machine has not started, turns to copies and returns true.
  bool gives_way_after(const Error& failure);

  enum class Outcome { ready, needs_restart };
  // Applies `setup` with the folders added.
  Outcome set_up(Guest& guest, GuestSetup setup, const Domain& domain);

 private:
  fs::path record_file() const { return shares_folder(machine_) / "guest.json"; }
  fs::path place_of(const SharedFolder& folder) const { return shares_folder(machine_) / folder.mount.tag; }
  void save() const;
  std::string obstacle() const;
  std::string owner_of(const SharedFolder& folder) const;
  std::vector<GuestMount> mounts(GuestMount::Type type) const;
  void copy(Guest& guest, GuestSetup setup) const;

  const Instance& machine_;
  const Config& config_;
  Task& task_;
  std::string start_failure_;
  std::string guest_obstacle_;                 // Why the guest cannot mount virtiofs.
  std::map<std::string, std::string> owners_;  // By tag: the ids that the guest wants to see.
};

}  // namespace vprov::libvirt
