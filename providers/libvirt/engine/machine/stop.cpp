// Halting, suspending and destroying a machine.
#include <thread>

#include "base/log.h"
#include "engine/machine/machine.h"
#include "sdk/ssh/forwards.h"

namespace vprov::libvirt {

// Returns whether the guest went down in time.
bool Machine::shut_down(const Domain& domain) const {
  if (domain.is_saved()) {
    power_on(domain);
    networks_->plug_in(domain, instance_, config_);
  }
  domain.resume();
  domain.press_power_button();
  // For a guest in which nothing listens to the button.
  const std::jthread by_ssh([&](const std::stop_token& stop) {
    try {
      pause_for(Seconds(3), stop);
      ssh::connect(target())->execute("poweroff", As::root, {.stop = stop});
    } catch (const std::exception& failure) {
      debug("no poweroff through SSH: {}", failure.what());
    }
  });
  const Seconds timeout(instance_.spec.vm.integer("graceful_halt_timeout", 60));
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (domain.is_active()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    pause_for(Seconds(0.1), task_.stop());
  }
  return true;
}

void Machine::end_host_processes() const {
  ssh::Forwards::stop(instance_.folder);
  ssh::disconnect(instance_);
}

void Machine::halt(Halt how) const {
  end_host_processes();
  const auto domain = find();
  if (!domain) return networks_->unplug(instance_);
  if (how == Halt::graceful && domain->observe().power != Power::stopped && !shut_down(*domain)) {
    task_.warn("the guest did not shut down within config.vm.graceful_halt_timeout; powering it off");
  }
  domain->power_off();
  networks_->unplug(instance_);
  ssh::disconnect(instance_);
  fs::remove(instance_.folder / set_up_mark);
}

void Machine::suspend() const {
  end_host_processes();
  const auto domain = require_domain();
  if (!domain.is_active()) return;
  if (config_.save_on_suspend) {
    domain.save();
  } else {
    domain.pause();
  }
}

void Machine::destroy() const {
  halt(Halt::forced);
  if (const auto domain = find()) domain->undefine(config_.nvram);
  storage().remove();
  storage().report_kept_disks();
}

}  // namespace vprov::libvirt
