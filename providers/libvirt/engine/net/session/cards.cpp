#include "engine/net/session/cards.h"

#include "base/log.h"
#include "engine/net/session/router_ports.h"
#include "engine/net/session/switch_folder.h"

namespace vprov::libvirt {
namespace {

// It holds a Domain::run_id.
fs::path connected_mark(const Instance& machine) {
  return machine.folder / "cards-are-connected";
}

}  // namespace

void connect_cards(const Domain& domain, const Instance& machine, const Config& config,
                   const std::stop_token& stop) {
  if (!config.daemon.is_session()) return;
  connect_to_switch(domain, stop);
  if (!config.boxless) open_router_ports(domain, machine, config);
  write_atomically(connected_mark(machine), domain.run_id());
}

void mend_cards(const Domain& domain, const Instance& machine, const Config& config) {
  if (!config.daemon.is_session()) return;
  try {
    const auto mark = connected_mark(machine);
    if (fs::exists(mark) && read_file(mark) == domain.run_id() && !has_lost_switch(domain)) return;
    connect_cards(domain, machine, config, {});
  } catch (const Error& failure) {
    debug("{} stays off its networks: {}", machine.spec.name, failure.what());
  }
}

}  // namespace vprov::libvirt
