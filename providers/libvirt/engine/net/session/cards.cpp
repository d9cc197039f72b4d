#include "engine/net/session/cards.h"

#include "base/log.h"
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

void connect_cards(const Domain& domain, const Instance& machine, const Config& config,
                   const std::stop_token& stop) {
  if (!config.daemon.is_session()) return;
  connect_to_switch(domain, stop);
  if (!config.boxless) open_router_ports(domain, machine, config);
  write_atomically(connected_mark(machine), connection_facts(domain, machine));
}

void mend_cards(const Domain& domain, const Instance& machine, const Config& config) {
  if (!config.daemon.is_session()) return;
  try {
    const auto mark = connected_mark(machine);
    if (fs::exists(mark) && read_file(mark) == connection_facts(domain, machine) && !has_lost_switch(domain))
      return;
    connect_cards(domain, machine, config, {});
  } catch (const Error& failure) {
    debug("{} stays off its networks: {}", machine.spec.name, failure.what());
  }
}

}  // namespace vprov::libvirt
