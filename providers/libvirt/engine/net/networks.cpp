#include "engine/net/networks.h"

#include <fmt/core.h>

#include "engine/net/session/session_networks.h"
#include "engine/net/system_networks.h"

namespace vprov::libvirt {

void Networks::require_unused(const Claim& other, const Card& card) const {
  const auto domain = Domain::find(connection_, other.project, other.machine);
  if (!domain || !domain->is_active()) return;
  throw Error(
      card.where,
      fmt::format("the address {} is in use by the running machine '{}'{} (domain {})", other.address,
                  other.machine, other.project == project_ ? "" : " of another project", domain->name()),
      "Halt that machine, or choose another address.");
}

std::unique_ptr<Networks> networks_on(const Connection& connection, const std::string& project, Task& task) {
  if (connection.daemon().has_networks()) return std::make_unique<SystemNetworks>(connection, project, task);
  return std::make_unique<SessionNetworks>(connection, project, task);
}

}  // namespace vprov::libvirt
