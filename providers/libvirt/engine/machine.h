#pragma once

#include <string>
#include <vector>

#include "config/network_plan.h"
#include "engine/domain.h"
#include "engine/storage.h"
#include "ssh/ssh.h"

namespace vprov::libvirt {

// The kind of disk controller and network card.
enum class Devices { untried, emulated, virtio };

// What the provider keeps in Instance::notes.
struct Notes {
  std::string uri;  // The daemon that has the machine. Empty: it has never been given an address.
  std::vector<Attachment> attachments;
  std::string definition;              // A digest of the XML that libvirt was last given.
  Devices devices = Devices::untried;  // Those that the guest has been seen to boot with.
  std::string disks;                   // The set of volumes in use. See disk_set_prefix().

  static Notes of(const Instance& machine);
  void store_in(Instance& machine) const;
};

// Its management address.
ssh::Target ssh_target(const Instance& machine, const fs::path& root);

// One machine's life, for the length of one call of the provider.
class Machine {
 public:
  enum class Folders { copy, leave };  // What a boot does with rsync folders.

  Machine(virConnect* connection, const Owner& owner, const Instance& instance, Task& task);

  const Notes& notes() const { return notes_; }

  void create();
  // Brings libvirt's definition of a stopped machine up to date.
  void define() { define_with(likely_devices()); }
  void start(Folders folders);
  void halt(Halt how) const;
  void suspend() const;
  void destroy() const;

 private:
  std::optional<Domain> find() const;
  Domain require_domain() const;
  Storage storage() const;
  Member member() const;
  std::string free_name() const;
  bool is_from_virtualbox() const;

  Devices likely_devices() const;
  Domain define_with(Devices devices);
  void power_on(const Domain& domain) const;
  void wait_for_login(const Domain& domain, bool may_stall) const;
  void boot();
  GuestSetup guest_setup() const;
  bool shut_down(const Domain& domain) const;
  void end_host_processes() const;

  virConnect* connection_;
  const Owner& owner_;
  const Instance& instance_;
  Task& task_;
  Findings findings_;
  Config config_;
  Notes notes_;
};

}  // namespace vprov::libvirt
