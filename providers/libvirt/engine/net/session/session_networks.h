#pragma once

#include "engine/net/networks.h"

namespace vprov::libvirt {

// A session daemon has no networks. The project's switch and the routers inside each QEMU take their place.
class SessionNetworks final : public Networks {
 public:
  using Networks::Networks;

  void check(std::vector<MachineCards>& machines) const override;
  void set_up(std::vector<MachineCards>& machines) const override;
  bool has_claims() const override { return false; }
  void tear_down(const std::set<std::string>& machines) const override;
  [[nodiscard]] std::optional<HostLock> prepare_boot(const MachineCards& machine) const override;

  fs::path socket_folder() const override;
  void plug_in(const Domain& domain, const Instance& machine, const Config& config) const override;
  void mend(const Domain& domain, const Instance& machine, const Config& config) const override;
  void unplug(const Instance& machine) const override;
  fs::path heard_mark(const Domain& domain) const override;
  Seconds await_sshd(const Domain& domain, const Instance& machine, Seconds timeout,
                     const std::function<void()>& check) const override;
  void aim(ssh::Forwards& forwards, const Instance& machine) const override;
};

}  // namespace vprov::libvirt
