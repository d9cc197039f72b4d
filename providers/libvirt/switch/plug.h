#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vprov::libvirt {

// One card of a machine on a session daemon. Its QEMU listens on a socket for the card, and on another for
// the card's own router. Their names hold all that the switch needs to know, so they cannot be out of date.
struct Plug {
  std::uint32_t machine = 0;  // These two are digests of names.
  std::uint32_t network = 0;
  std::uint64_t mac = 0;
  std::uint32_t router = 0;  // Its IPv4 address. 0: it has none.
  std::uint32_t lease = 0;   // The address that DHCP gives the card. 0: none.

  std::string card_socket() const { return stem() + ".card"; }
  std::string router_socket() const { return stem() + ".router"; }
  // The switch makes this file once the guest has sent a frame.
  std::string heard_mark() const { return stem() + ".heard"; }
  // From the name of either socket.
  static std::optional<Plug> of_socket(const std::string& name);

  std::string stem() const;
  bool operator==(const Plug&) const = default;
};

// How the names of all of a machine's files in the folder of sockets start.
std::string socket_prefix(std::uint32_t machine);

}  // namespace vprov::libvirt
