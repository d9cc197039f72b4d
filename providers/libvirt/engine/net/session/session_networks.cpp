#include "engine/net/session/session_networks.h"

#include "base/log.h"
#include "config/net/session/plan.h"
#include "engine/net/session/router_ports.h"
#include "engine/net/session/switch_folder.h"

namespace vprov::libvirt {
namespace {

fs::path connected_mark(const Instance& machine) {
  return machine.folder / "cards-are-connected";
}

// What that holds. config.ssh may change while the machine runs.
std::string connection_facts(const Domain& domain, const Instance& machine) {
  return domain.run_id() + " " + std::to_string(sshd_port_of(machine));
}

}  // namespace

void SessionNetworks::check(std::vector<MachineCards>& machines) const {
  plan_session_networks(project_, machines);
}

void SessionNetworks::set_up(std::vector<MachineCards>& machines) const {
  for (const auto& notice : plan_session_networks(project_, machines)) task_.warn(notice.str());
}

void SessionNetworks::tear_down(const std::set<std::string>& machines) const {
  if (machines.empty()) remove_switch_folder(project_);
}

std::optional<HostLock> SessionNetworks::prepare_boot(const MachineCards& machine) const {
  make_switch_folder(project_);
  std::optional<HostLock> held;
  for (const auto& attachment : machine.attachments) {
    for (const auto& rival : attachment.rivals) {
      if (!held) held = lock();
      require_unused({project_, rival, {}, attachment.address}, machine.cards.at(attachment.card));
    }
  }
  return held;
}

fs::path SessionNetworks::socket_folder() const {
  return switch_folder(project_);
}

void SessionNetworks::plug_in(const Domain& domain, const Instance& machine, const Config& config) const {
  connect_to_switch(domain, task_.stop());
  if (!config.boxless) open_router_ports(domain, machine, config);
  write_atomically(connected_mark(machine), connection_facts(domain, machine));
}

// The switch may have been killed, sshd may have moved, or libvirt started the machine behind vprov's back.
void SessionNetworks::mend(const Domain& domain, const Instance& machine, const Config& config) const {
  try {
    const auto mark = connected_mark(machine);
    if (fs::exists(mark) && read_file(mark) == connection_facts(domain, machine) && !has_lost_switch(domain))
      return;
    plug_in(domain, machine, config);
  } catch (const Error& failure) {
    debug("{} stays off its networks: {}", machine.spec.name, failure.what());
  }
}

void SessionNetworks::unplug(const Instance& machine) const {
  remove_sockets(project_, machine.spec.name);
}

fs::path SessionNetworks::heard_mark(const Domain& domain) const {
  return heard_mark_of(domain);
}

Seconds SessionNetworks::await_sshd(const Domain& domain, const Instance& machine, Seconds timeout,
                                    const std::function<void()>& check) const {
  const auto mark = heard_mark_of(domain);
  return mark.empty() ? timeout : await_greeting(machine, mark, timeout, check, task_.stop());
}

void SessionNetworks::aim(ssh::Forwards& forwards, const Instance& machine) const {
  aim_at_routers(forwards, machine);
}

}  // namespace vprov::libvirt
