#pragma once

#include <string>

#include "config/cloud_init_seed.h"
#include "config/domain_xml.h"
#include "engine/host_lock.h"
#include "engine/storage/pool.h"
#include "sdk/instance.h"

namespace vprov::libvirt {

// One machine's volumes.
class Storage {
 public:
  Storage(const Connection& connection, std::string project, const Instance& machine, const std::string& set,
          const Config& config, Task& task);

  // Puts new overlays on the drives of the box, or of the machine's cached image.
  void create_overlays() const;
  std::string overlay_name(std::size_t drive) const;
  // Creates the extra disks that are missing, enlarges those that should be larger, and lists them all.
  void prepare(DomainParts& parts) const;
  // Puts what cloud-init is told on a disk, and returns its path.
  std::string write_seed(const Seed& seed) const;
  // libvirt fills them from its template when a start asks it to.
  bool lacks_uefi_variables() const;
  // Removes those that are the machine's alone, of every set.
  void remove() const;
  void report_kept_disks() const;

 private:
  Pool open_pool(const std::string& name) const;
  DomainParts::File own_disk(const ExtraDisk& disk) const;
  DomainParts::File named_disk(const ExtraDisk& disk) const;
  DomainParts::File host_file(const ExtraDisk& disk, const Pool& pool) const;
  std::string boot_file(const BootFile& file, const Pool& pool) const;
  std::string blank_volume(const Pool& pool, const std::string& ending, std::uint64_t size) const;
  bool needs_uefi_variables() const { return config_.uefi && config_.nvram.empty(); }

  const Connection& connection_;
  std::string project_;
  std::string machine_prefix_;
  std::string prefix_;  // Of the set in use.
  const Instance& machine_;
  const Config& config_;
  Task& task_;
};

// Every running pool, after starting those that `config` names.
std::vector<Pool> start_and_list_pools(const Connection& connection, const Config& config);

// Held while a disk that machines know by name is made or replaced. `name` is the distinct_name of its path.
HostLock lock_named_disk(const Pool& pool, const std::string& name, Task& task);

// Whether a volume that vprov made has become the user's through `allow_existing`, or is the mark of that.
bool is_kept(const Pool& pool, const Volume& volume);

// Removes the disks that vprov made for the project's machines to share, once no machine has them.
void remove_unused_shared_disks(const Connection& connection, const std::string& project);

}  // namespace vprov::libvirt
