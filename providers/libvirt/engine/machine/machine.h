#pragma once

#include <string>

#include "engine/daemons.h"
#include "engine/domain.h"
#include "engine/folders/shared_folders.h"
#include "engine/net/networks.h"
#include "engine/notes.h"
#include "engine/storage/stage_images.h"
#include "engine/storage/storage.h"

namespace vprov::libvirt {

// This file in the machine's folder says that the guest has been set up since vprov booted it.
// It holds the Domain::run_id of the last set-up.
inline constexpr const char* set_up_mark = "guest-is-set-up";

// Whether a running machine was booted behind vprov's back, as by `autostart`, or has lost its forwarded
// ports.
bool needs_start(const Instance& machine, const Domain& domain, const Config& config);

// One machine's life, for the length of one call of the provider.
class Machine {
 public:
  enum class Folders { copy, leave };  // What a boot does with rsync folders.

  Machine(Daemons& daemons, const Owner& owner, const Instance& instance, Task& task);

  const Notes& notes() const { return notes_; }
  ssh::Target target() const { return ssh_target(instance_, daemon_, owner_.root); }

  void create();
  // Brings libvirt's definition of a stopped machine up to date.
  void define() { define_with(likely_devices()); }
  void start(Folders folders);
  void halt(Halt how) const;
  void suspend() const;
  void destroy() const;

 private:
  enum class OnStall { wait, give_up };

  std::optional<Domain> find() const;
  Domain require_domain() const;
  Storage storage() const;
  MachineCards cards() const;
  std::string free_name() const;
  bool is_from_virtualbox() const;
  Location driver_line() const;
  void require_no_file_at_sockets() const;

  Devices likely_devices() const;
  Domain define_with(Devices devices);
  Domain define_and_power_on(Devices devices);
  void power_on(const Domain& domain) const;
  void require_working_kvm(const Domain& domain) const;
  void require_way_to_guest() const;
  void wait_for_login(const Domain& domain, OnStall on_stall = OnStall::wait) const;
  bool load_memory(const Domain& domain);
  void resume_from_memory() const;
  void boot();
  void start_without_box(const Domain& domain);
  GuestSetup guest_setup() const;
  SharedFolders::Outcome set_up(const Domain& domain, Folders folders, FirstIdentity& identity);
  bool shut_down(const Domain& domain) const;
  void end_host_processes() const;

  Daemon daemon_;  // With this machine's own way to its guest.
  const Connection& connection_;
  const Owner& owner_;
  const Instance& instance_;
  Task& task_;
  Findings findings_;
  Config config_;
  Notes notes_;
  std::unique_ptr<Networks> networks_ = networks_on(connection_, owner_.id, task_);
  SharedFolders shared_folders_{instance_, config_, task_};
};

}  // namespace vprov::libvirt
