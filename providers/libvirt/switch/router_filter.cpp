#include "switch/router_filter.h"

#include <net/ethernet.h>
#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include "switch/bytes.h"

namespace vprov::libvirt {
namespace {

// An Ethernet frame, and the IPv4 packet in it if it has one.
struct Packet {
  explicit Packet(std::string_view frame)
      : is_unicast((number_at(frame, 0, 1) & 1) == 0),
        type(number_at(frame, 12, 2)),
        fragment(number_at(frame, ETH_HLEN + 6, 2) & IP_OFFMASK),
        protocol(number_at(frame, ETH_HLEN + 9, 1)),
        source(number_at(frame, ETH_HLEN + 12, 4)),
        target(number_at(frame, ETH_HLEN + 16, 4)),
        payload(ETH_HLEN + 4 * (number_at(frame, ETH_HLEN, 1) & 15)),
        end(ETH_HLEN + number_at(frame, ETH_HLEN + 2, 2)) {}

  bool starts_udp() const { return type == ETHERTYPE_IP && protocol == IPPROTO_UDP && fragment == 0; }

  bool is_unicast;
  std::uint64_t type;
  std::uint64_t fragment;  // In units of 8 bytes.
  std::uint64_t protocol;
  std::uint64_t source;
  std::uint64_t target;
  std::size_t payload;
  std::size_t end;
};

}  // namespace

std::string RouterFilter::pass_from_card(std::string_view frame) const {
  constexpr unsigned dhcp_port = 67;
  const Packet packet(frame);
  if (packet.type == ETHERTYPE_ARP) return std::string(frame);
  if (packet.type != ETHERTYPE_IP) return {};
  const auto port = number_at(frame, packet.payload + 2, 2);
  const bool is_to_router = packet.target == plug_.router;
  if (packet.starts_udp() && port == dhcp_port && (is_to_router || packet.target == INADDR_BROADCAST)) {
    return with_own_lease(std::string(frame), packet.payload);
  }
  const auto first_byte = packet.target >> 24;
  if (!packet.is_unicast || first_byte == 0 || first_byte == IN_LOOPBACKNET || first_byte >= 224) return {};
  // The router's own address stands for the host's loopback, so only answers may go there.
  bool passes = !is_to_router || packet.protocol == IPPROTO_ICMP;
  if (packet.protocol == IPPROTO_UDP) passes |= packet.fragment > 0 || udp_callers_.test(port);
  if (packet.protocol == IPPROTO_TCP) {
    const auto flags = number_at(frame.substr(0, packet.end), packet.payload + 13, 1);
    passes |= packet.fragment == 0 && (flags & (TH_ACK | TH_RST)) != 0;
  }
  return std::string(passes ? frame : "");
}

void RouterFilter::note_from_router(std::string_view frame) {
  if (const Packet packet(frame); packet.starts_udp() && packet.source == plug_.router) {
    udp_callers_.set(number_at(frame, packet.payload, 2));
  }
}

// A guest may remember an address that is another's by now, and QEMU would grant it.
std::string RouterFilter::with_own_lease(std::string frame, std::size_t udp) const {
  enum Option { padding = 0, requested_address = 50, last = 255 };
  const auto message = udp + 8;
  const auto options = message + 240;
  if (plug_.lease == 0 || frame.size() < options || number_at(frame, message + 28, 6) != plug_.mac) return {};
  const auto lease = bytes_of(plug_.lease, 4);
  if (number_at(frame, message + 12, 4) != 0) frame.replace(message + 12, 4, lease);  // A renewal.
  for (auto at = options; at + 6 <= frame.size() && number_at(frame, at, 1) != last;) {
    const auto option = number_at(frame, at, 1);
    const auto size = number_at(frame, at + 1, 1);
    if (option == requested_address && size >= 4) frame.replace(at + 2, 4, lease);
    at += option == padding ? 1 : 2 + size;
  }
  return frame.replace(udp + 6, 2, bytes_of(0, 2));  // It has no checksum now.
}

}  // namespace vprov::libvirt
