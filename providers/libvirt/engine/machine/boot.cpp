// From a stopped domain to a guest that answers.
#include <fmt/core.h>

#include <mutex>

#include "config/names.h"
#include "engine/boot_watch.h"
#include "engine/folders/hot_plug.h"
#include "engine/host/kvm.h"
#include "engine/machine/machine.h"
#include "engine/remote/login.h"
#include "engine/snapshots/memory.h"
#include "model/defaults.h"
#include "sdk/folders/copied_folders.h"

namespace vprov::libvirt {

void Machine::power_on(const Domain& domain) const {
  for (const auto& folder : config_.folders_to_create) fs::create_directories(folder);
  require_no_file_at_sockets();
  const auto variables =
      storage().lacks_uefi_variables() ? Domain::Variables::reset : Domain::Variables::keep;
  const auto held = networks_->prepare_boot(cards());
  networks_->unplug(instance_);
  serve_folders(domain, instance_);
  domain.start_paused(variables);
}

// The machine is left off, since only a boot gives it another driver.
void Machine::require_working_kvm(const Domain& domain) const {
  if (config_.driver != "kvm" || !config_.is_x86()) return;
  const auto name = machine_volume_prefix(owner_.id, instance_.spec.name) + "kvm-probe";
  if (!is_kvm_broken(connection_, Pool::open(connection_, config_.pool, "", task_), name, task_)) return;
  domain.power_off();
  throw Error(driver_line(), "KVM does not work on this host", kvm_hint);
}

Domain Machine::define_and_power_on(Devices devices) {
  try {
    auto domain = define_with(devices);
    power_on(domain);
    return domain;
  } catch (const Error& failure) {
    if (!shared_folders_.gives_way_after(failure)) throw;
  }
  return define_and_power_on(devices);
}

// Asked once for each command. Otherwise a refusal would pass for a slow boot.
void Machine::require_way_to_guest() const {
  static std::mutex mutex;
  static bool is_open = false;
  const auto* host = connection_.remote_host();
  const bool has_own_way =
      !daemon_.proxy_command.empty() || instance_.spec.ssh.find("proxy_command") != nullptr;
  if (host == nullptr || has_own_way) return;
  const std::lock_guard lock(mutex);
  if (is_open) return;
  const auto guest = target().access;
  require_forwarding(*host, fmt::format("[{}]:{}", guest.host, guest.port), task_.stop());
  is_open = true;
}

void Machine::wait_for_login(const Domain& domain, OnStall on_stall) const {
  BootWatch watch(domain, notes_.attachments.at(0).mac, config_.driver == "kvm");
  if (on_stall == OnStall::give_up) watch.give_up_on_stall();
  watch.hear_network_by(networks_->heard_mark(domain));
  networks_->plug_in(domain, instance_, config_);
  domain.resume();
  const Seconds timeout(boot_timeout_of(instance_.spec));
  std::string failure;
  const auto check = [&] {
    watch.check();
    require_way_to_guest();
    if (config_.driver == "kvm" && watch.is_slow_to_start()) require_working_kvm(domain);
  };
  const auto left = networks_->await_sshd(domain, instance_, timeout, check);
  if (left < Seconds(0) || !ssh::wait_for_login(target(), left, check, task_, failure)) {
    watch.throw_timeout(timeout, failure);
  }
}

// A guest that was installed under VirtualBox may have no virtio drivers, and one with a kernel made for
// clouds has nothing else. Only booting it can tell.
void Machine::boot() {
  forget_saving(instance_);
  fs::remove(instance_.folder / set_up_mark);
  const auto attempt = [&](Devices devices, OnStall on_stall) {
    const auto domain = define_and_power_on(devices);
    wait_for_login(domain, on_stall);
    notes_.devices = devices;
  };
  task_.say(fmt::format("booting, at {}", notes_.attachments.at(0).address));
  const bool is_guess = is_from_virtualbox() && notes_.devices == Devices::untried;
  try {
    attempt(likely_devices(), is_guess ? OnStall::give_up : OnStall::wait);
  } catch (const BootWatch::Stalled&) {
    task_.say("the guest seems unable to boot with SATA and e1000; trying virtio");
    require_domain().power_off();
    attempt(Devices::virtio, OnStall::wait);
  }
}

void Machine::start_without_box(const Domain& domain) {
  if (!domain.is_active() && !load_memory(domain)) {
    require_working_kvm(domain);
    power_on(domain.is_saved() ? require_domain() : define_with(Devices::virtio));
  }
  networks_->plug_in(domain, instance_, config_);
  domain.resume();
  task_.say("started; it has no box, so it is not waited for");
}

// Leaves it paused. False if it has to boot.
bool Machine::load_memory(const Domain& domain) {
  const auto pending = PendingMemory::of(instance_);
  if (!pending) return false;
  const auto held = networks_->prepare_boot(cards());
  PendingMemory::discard(instance_);
  Findings failures;
  failures.attempt([&] {
    pending->load(connection_, domain, instance_, task_);
    plug_folders(domain, instance_);
  });
  // A copy that has outlived its snapshot.
  if (const auto own =
          Pool::open(connection_, pending->memory.pool, {}, task_).find(pending->disks + "memory"))
    own.remove();
  if (failures.errors().empty()) return true;
  domain.power_off();
  task_.warn(failures.errors().front().what + ", so it boots afresh");
  return false;
}

// It is set up as it was.
void Machine::resume_from_memory() const {
  const auto domain = require_domain();
  task_.say("resuming where the snapshot was saved");
  write_atomically(instance_.folder / set_up_mark, domain.run_id());
  wait_for_login(domain);
  recover_from_saving(domain, target(), task_);
  sync_copied_folders(*ssh::connect(target()), instance_, SyncWhen::always, task_);
}

}  // namespace vprov::libvirt
