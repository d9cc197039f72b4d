#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/net/network_plan.h"
#include "engine/domain.h"
#include "engine/host_lock.h"
#include "sdk/ssh/forwards.h"

namespace vprov::libvirt {

// What joins one project's machines to each other, and to the host.
class Networks {
 public:
  Networks(const Connection& connection, std::string project, Task& task)
      : connection_(connection), project_(std::move(project)), task_(task) {}
  virtual ~Networks() = default;

  // Throws what set_up() would, and changes no network.
  virtual void check(std::vector<MachineCards>& machines) const = 0;
  // Chooses the addresses of the project's machines, and makes and starts the networks for them.
  virtual void set_up(std::vector<MachineCards>& machines) const = 0;
  // Whether the daemon keeps an address for any machine of the project.
  virtual bool has_claims() const = 0;
  // Frees the addresses of all but `machines`, and removes the networks that nobody needs any more.
  virtual void tear_down(const std::set<std::string>& machines) const = 0;

  // Starts the networks of a machine that is about to boot, and throws if a running one has its address.
  // Hold the result until it runs: it is a lock if another machine could take that address meanwhile.
  [[nodiscard]] virtual std::optional<HostLock> prepare_boot(const MachineCards& machine) const = 0;

  // On networks of its own, libvirt sees to the rest.

  // For DomainParts.
  virtual fs::path socket_folder() const { return {}; }
  // What an active domain needs before it reaches anyone, or anyone reaches it.
  virtual void plug_in(const Domain& /*domain*/, const Instance& /*machine*/,
                       const Config& /*config*/) const {}
  // The same, if that has been lost. Never fails, so that such a machine can still be halted.
  virtual void mend(const Domain& /*domain*/, const Instance& /*machine*/, const Config& /*config*/) const {}
  // Clears up after a machine that is off.
  virtual void unplug(const Instance& /*machine*/) const {}
  // For BootWatch::hear_network_by().
  virtual fs::path heard_mark(const Domain& /*domain*/) const { return {}; }
  // Waits until a login is worth trying, and calls `check` meanwhile. Returns what is left of `timeout`.
  virtual Seconds await_sshd(const Domain& /*domain*/, const Instance& /*machine*/, Seconds timeout,
                             const std::function<void()>& /*check*/) const {
    return timeout;
  }
  // Tells forwarded ports where the guest is, if not at its addresses.
  virtual void aim(ssh::Forwards& /*forwards*/, const Instance& /*machine*/) const {}

 protected:
  HostLock lock() const { return {connection_, "libvirt's networks", task_}; }
  // Throws if the machine that has made the `other` claim to the card's address is running.
  void require_unused(const Claim& other, const Card& card) const;

  const Connection& connection_;
  std::string project_;
  Task& task_;
};

// Of the kind that the daemon allows.
std::unique_ptr<Networks> networks_on(const Connection& connection, const std::string& project, Task& task);

}  // namespace vprov::libvirt
