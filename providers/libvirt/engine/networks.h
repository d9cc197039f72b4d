#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/network_plan.h"
#include "engine/connection.h"
#include "engine/host_lock.h"

namespace vprov::libvirt {

// libvirt's networks, on behalf of one project.
class Networks {
 public:
  Networks(virConnect* connection, std::string project, Task& task);

  // Gives the project's machines their places, and makes and starts the networks for them.
  void assign(std::vector<Member>& members) const;
  // Gives up the places of all but `machines`, and removes the networks that nobody needs any more.
  void release(const std::set<std::string>& machines) const;

  // Starts the networks of a machine that is about to boot, and throws if a running one has its address.
  // Hold the result until it runs: it is a lock if another machine could take that address meanwhile.
  [[nodiscard]] std::optional<HostLock> enter(const Member& member) const;

 private:
  HostLock lock() const;
  NetworkHandle find(const std::string& name) const;
  void create(const KnownNetwork& wanted) const;
  void update(const KnownNetwork& present, const std::vector<Claim>& claims) const;
  void remove(const std::string& name) const;
  void require_unused(const Claim& rival, const Card& card) const;

  virConnect* connection_;
  std::string project_;
  Task& task_;
};

// Throws what Networks::assign would, and changes no network.
void rehearse_networks(virConnect* connection, const std::string& project, std::vector<Member>& members);

}  // namespace vprov::libvirt
