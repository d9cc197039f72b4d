#pragma once

#include "engine/net/networks.h"

namespace vprov::libvirt {

// libvirt's own networks, which all projects on a system daemon see.
class SystemNetworks final : public Networks {
 public:
  using Networks::Networks;

  void check(std::vector<MachineCards>& machines) const override;
  void set_up(std::vector<MachineCards>& machines) const override;
  bool has_claims() const override;
  void tear_down(const std::set<std::string>& machines) const override;
  [[nodiscard]] std::optional<HostLock> prepare_boot(const MachineCards& machine) const override;

 private:
  NetworkHandle find(const std::string& name) const;
  void create(const KnownNetwork& wanted) const;
  void update(const KnownNetwork& present, const std::vector<Claim>& claims) const;
  void remove(const std::string& name) const;
};

}  // namespace vprov::libvirt
