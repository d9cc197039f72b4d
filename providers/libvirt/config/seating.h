#pragma once

#include <deque>
#include <optional>
#include <string>

#include "config/network_plan.h"

namespace vprov::libvirt {

// A card on its way to an attachment.
struct Seat {
  Member* member;
  std::size_t index;  // In the member's cards.
  Card card;
  KnownNetwork* network = nullptr;  // Null for a tunnel, or a device of the host.
  std::optional<Address> address;
};

// Gives each seat its address and MAC, and enters them in its member's attachments and its network's claims.
void attach(const std::string& project, std::deque<Seat>& seats);

}  // namespace vprov::libvirt
