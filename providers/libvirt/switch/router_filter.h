#pragma once

#include <bitset>
#include <string>
#include <string_view>

#include "switch/plug.h"

namespace vprov::libvirt {

// Stands between a card and its router, which is QEMU's user network. Left alone, that would carry the
// guests' multicasts to the host's network, let them in at the host's loopback, and lease any address.
class RouterFilter {
 public:
  explicit RouterFilter(const Plug& plug) : plug_(plug) {}

  // The frame as the router should get it. Empty if it should not.
  std::string pass_from_card(std::string_view frame) const;
  void note_from_router(std::string_view frame);

 private:
  std::string with_own_lease(std::string frame, std::size_t udp) const;

  Plug plug_;
  std::bitset<65536> udp_callers_;  // The ports on the host's loopback that have sent to the guest.
};

}  // namespace vprov::libvirt
