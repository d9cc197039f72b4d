// From a machine in any state to one that is ready for steps.
#include <fstream>

#include "engine/guest/cloud_init.h"
#include "engine/guest/device_names.h"
#include "engine/guest/root_disk.h"
#include "engine/machine/machine.h"
#include "engine/snapshots/memory.h"
#include "sdk/folders/rsync.h"
#include "sdk/ssh/forwards.h"

namespace vprov::libvirt {

bool needs_start(const Instance& machine, const Domain& domain, const Config& config) {
  if (!config.forwards.empty() && !ssh::Forwards::are_up(machine.folder)) return true;
  if (needs_recovery_from_saving(machine)) return true;
  // Another command may remove the mark at any time.
  std::string marked_run;
  std::getline(std::ifstream(machine.folder / set_up_mark), marked_run);
  return !marked_run.empty() && marked_run != domain.run_id();
}

GuestSetup Machine::guest_setup() const {
  GuestSetup setup{.hostname = instance_.spec.vm.text("hostname"),
                   .user = ssh::user_name(instance_.spec),
                   .other_card_hint = "Try `libvirt.nic_model_type = \"e1000\"`."};
  for (const auto& attachment : notes_.attachments) {
    const auto& card = config_.cards.at(attachment.card);
    if (&attachment == notes_.attachments.data() || !card.auto_config) continue;
    setup.nics.push_back({.mac = attachment.mac,
                          .dhcp = !card.address,
                          .dhcp_default_route = card.dhcp_default_route,
                          .mtu = card.network.mtu,
                          .gateway = card.gateway,
                          .where = card.where});
    if (card.address) setup.nics.back().addresses = {card.address->str()};
  }
  return setup;
}

// Copying the folders would undo what has been done in them, so only a boot by vprov does it.
SharedFolders::Outcome Machine::set_up(const Domain& domain, Folders folders, FirstIdentity& identity) {
  const auto mark = instance_.folder / set_up_mark;
  const bool is_first = !fs::exists(mark);
  const auto run = domain.run_id();
  if (!is_first && read_file(mark) == run) return SharedFolders::Outcome::ready;
  const auto guest = ssh::connect(target());
  wait_for_cloud_init(*guest, instance_, config_, task_);
  if (config_.root_size != 0) grow_root(*guest, task_);
  auto setup = guest_setup();
  setup.first = {identity.code(), code_to_name_devices(config_, notes_)};
  const auto outcome = shared_folders_.set_up(*guest, std::move(setup), domain);
  identity.note_given();
  if (outcome == SharedFolders::Outcome::needs_restart) return outcome;
  if (is_first && folders == Folders::copy) {
    for (const auto& folder : config_.copied_folders) rsync_folder(target(), folder, task_);
  }
  write_atomically(mark, run);
  return outcome;
}

void Machine::start(Folders folders) {
  const auto domain = require_domain();
  if (domain.has_crashed()) domain.power_off();
  if (config_.boxless) return start_without_box(domain);
  const bool active = domain.is_active();
  if (!active) end_host_processes();
  std::optional<ssh::Forwards> forwards;
  if (!ssh::Forwards::are_up(instance_.folder)) {
    ssh::Forwards::stop(instance_.folder);
    forwards.emplace(config_.forwards, config_.spare_ports);
  }
  FirstIdentity identity(instance_, task_.stop());
  if (active) {
    wait_for_login(domain);
    recover_from_saving(domain, target(), task_);
  } else if (domain.is_saved()) {
    power_on(domain);
    wait_for_login(domain);
  } else if (load_memory(domain)) {
    resume_from_memory();
  } else {
    boot();
  }
  if (set_up(require_domain(), folders, identity) == SharedFolders::Outcome::needs_restart) {
    task_.say("restarting once, now that the ids of its folders' owners are known");
    halt(Halt::graceful);
    boot();
    set_up(require_domain(), folders, identity);
  }
  if (!forwards) return;
  networks_->aim(*forwards, instance_);
  forwards->start(target(), task_);
}

}  // namespace vprov::libvirt
