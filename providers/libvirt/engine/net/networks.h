#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/net/network_plan.h"
#include "engine/connection.h"
#include "engine/host_lock.h"

namespace vprov::libvirt {

// libvirt's networks, on behalf of one project.
class Networks {
 public:
  Networks(const Connection& connection, std::string project, Task& task);

  // Chooses the addresses of the project's machines, and makes and starts the networks for them.
  void set_up(std::vector<MachineCards>& machines) const;
  // Whether any machine of the project has an address there.
  bool has_claims() const;
  // Frees the addresses of all but `machines`, and removes the networks that nobody needs any more.
  void tear_down(const std::set<std::string>& machines) const;

  // Starts the networks of a machine that is about to boot, and throws if a running one has its address.
  // Hold the result until it runs: it is a lock if another machine could take that address meanwhile.
  [[nodiscard]] std::optional<HostLock> prepare_boot(const MachineCards& machine) const;

 private:
  HostLock lock() const;
  NetworkHandle find(const std::string& name) const;
  void create(const KnownNetwork& wanted) const;
  void update(const KnownNetwork& present, const std::vector<Claim>& claims) const;
  void remove(const std::string& name) const;
  std::optional<HostLock> prepare_session_boot(const MachineCards& machine) const;
  void require_unused(const Claim& other, const Card& card) const;

  const Connection& connection_;
  std::string project_;
  Task& task_;
};

// Throws what Networks::set_up would, and changes no network.
void check_networks(const Connection& connection, const std::string& project,
                    std::vector<MachineCards>& machines);

}  // namespace vprov::libvirt
