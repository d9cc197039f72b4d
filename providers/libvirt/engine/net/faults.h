#pragma once

#include "sdk/network_faults.h"
#include "sdk/provider.h"

namespace vprov::libvirt {

// Runs the SDK's helper in the guest. The host's ends of the cards are root's to change.
class GuestFaults final : public NetworkFaults {
 public:
  explicit GuestFaults(Provider& provider) : provider_(provider) {}

  NetworkIdentity identify(const Instance& machine) override;
  void apply(const Instance& machine, const std::vector<FaultyLink>& links, Task& task) override;

 private:
  Provider& provider_;
};

}  // namespace vprov::libvirt
