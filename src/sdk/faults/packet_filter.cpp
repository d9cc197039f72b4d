#include "sdk/faults/packet_filter.h"

#include <fmt/core.h>
#include <linux/if_ether.h>
#include <netinet/icmp6.h>
#include <netinet/in.h>

#include <cmath>

#include "base/error.h"
#include "base/formats/address.h"
#include "base/formats/number.h"
#include "base/text.h"

namespace vprov::faults {
namespace {

using Instructions = std::vector<sock_filter>;

// Offsets in an Ethernet frame.
namespace offset {
constexpr std::uint32_t destination_mac = 0;
constexpr std::uint32_t source_mac = 6;
constexpr std::uint32_t ether_type = 12;
constexpr std::uint32_t arp_sender = ETH_HLEN + 14;
constexpr std::uint32_t ipv4_source = ETH_HLEN + 12;
constexpr std::uint32_t ipv4_destination = ETH_HLEN + 16;
constexpr std::uint32_t ipv6_protocol = ETH_HLEN + 6;
constexpr std::uint32_t ipv6_source = ETH_HLEN + 8;
constexpr std::uint32_t ipv6_destination = ETH_HLEN + 24;
constexpr std::uint32_t icmpv6_type = ETH_HLEN + 40;
}  // namespace offset

struct FrameField {
  std::uint16_t size;  // BPF_B, BPF_H or BPF_W.
  std::uint32_t offset;
  std::uint32_t value;
};

sock_filter load_field(std::uint16_t size, std::uint32_t offset) {
  return {static_cast<std::uint16_t>(BPF_LD | BPF_ABS | size), 0, 0, offset};
}

sock_filter return_result(std::uint32_t result) {
  return {BPF_RET | BPF_K, 0, 0, result};
}

// Appends code that runs `then` if all of `fields` match.
void add_branch(Instructions& code, const std::vector<FrameField>& fields, const Instructions& then) {
  auto left = 2 * fields.size() + then.size();
  for (const auto& field : fields) {
    left -= 2;
    code.push_back(load_field(field.size, field.offset));
    code.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, static_cast<std::uint8_t>(left), field.value});
  }
  code.insert(code.end(), then.begin(), then.end());
}

Error no_identity(const std::string& text) {
  return Error(fmt::format("cannot set network faults for '{}', which is no machine's address", text),
               "Run 'vprov net heal', and set them again.");
}

std::vector<FrameField> mac_fields(const std::string& mac, bool is_source) {
  const auto digits = replace_all(mac, ":", "");
  const auto bits = parse_number<std::uint64_t>(digits, 16);
  if (digits.size() != 12 || !bits) throw no_identity(mac);
  const auto start = is_source ? offset::source_mac : offset::destination_mac;
  return {{BPF_W, start + 2, static_cast<std::uint32_t>(*bits)},
          {BPF_H, start, static_cast<std::uint32_t>(*bits >> 32)}};
}

std::vector<FrameField> with_address(std::vector<FrameField> fields, const Address& address,
                                     std::uint32_t start) {
  for (int shift = address.width() - 32; shift >= 0; shift -= 32, start += 4) {
    fields.push_back({BPF_W, start, static_cast<std::uint32_t>(address.bits >> shift)});
  }
  return fields;
}

std::vector<FrameField> frames_of_type(std::uint32_t type) {
  return {{BPF_H, offset::ether_type, type}};
}

std::vector<FrameField> icmpv6_frames(std::uint32_t type) {
  return {{BPF_H, offset::ether_type, ETH_P_IPV6},
          {BPF_B, offset::ipv6_protocol, IPPROTO_ICMPV6},
          {BPF_B, offset::icmpv6_type, type}};
}

std::vector<FrameField> address_fields(const Address& address, bool is_source) {
  return address.v6 ? with_address(frames_of_type(ETH_P_IPV6), address,
                                   is_source ? offset::ipv6_source : offset::ipv6_destination)
                    : with_address(frames_of_type(ETH_P_IP), address,
                                   is_source ? offset::ipv4_source : offset::ipv4_destination);
}

// The frames by which a machine tells its neighbours that it has this address.
std::vector<FrameField> claim_fields(const Address& address) {
  return address.v6 ? with_address(icmpv6_frames(ND_NEIGHBOR_ADVERT), address, offset::ipv6_source)
                    : with_address(frames_of_type(ETH_P_ARP), address, offset::arp_sender);
}

}  // namespace

// Neighbours must still find each other, or a connection would fail with "no route to host" and not time out.
// But a machine that is cut off must not claim a floating address, which another may have taken over.
PacketFilter::PacketFilter(Peer peer, std::uint32_t otherwise) : peer_(peer), otherwise_(otherwise) {
  const Instructions pass{return_result(otherwise_)};
  add_branch(exceptions_, icmpv6_frames(ND_NEIGHBOR_SOLICIT), pass);
  auto adverts = icmpv6_frames(ND_NEIGHBOR_ADVERT);
  if (peer_ == Peer::source) {
    constexpr std::uint32_t link_local = 0xfe800000;
    adverts.push_back({BPF_W, offset::ipv6_source, link_local});
  } else {
    add_branch(exceptions_, frames_of_type(ETH_P_ARP), pass);
  }
  add_branch(exceptions_, adverts, pass);
}

// A MAC covers the addresses that a guest adds. An address covers the time until a new MAC is known.
void PacketFilter::add(const NetworkIdentity& machine, std::uint32_t result, double percent) {
  Instructions verdict{return_result(result)};
  if (percent < 100) {
    const auto threshold = static_cast<std::uint32_t>(std::ldexp(percent / 100, 32));
    verdict = {load_field(BPF_W, static_cast<std::uint32_t>(SKF_AD_OFF + SKF_AD_RANDOM)),
               {BPF_JMP | BPF_JGE | BPF_K, 1, 0, threshold},
               return_result(result),
               return_result(otherwise_)};
  }
  const bool is_source = peer_ == Peer::source;
  for (const auto& mac : machine.macs) add_branch(rules_, mac_fields(mac, is_source), verdict);
  for (const auto& text : machine.addresses) {
    const auto address = Address::parse(text);
    if (!address) throw no_identity(text);
    add_branch(rules_, address_fields(*address, is_source), verdict);
    if (is_source) add_branch(exceptions_, claim_fields(*address), {return_result(otherwise_)});
  }
}

std::vector<sock_filter> PacketFilter::program() const {
  if (rules_.empty()) return {};
  auto code = exceptions_;
  code.insert(code.end(), rules_.begin(), rules_.end());
  code.push_back(return_result(otherwise_));
  if (code.size() > BPF_MAXINSNS) {
    throw Error("its network faults involve too many machines for one packet filter",
                "It holds about 190 with one IPv4 network each. Name fewer with --from.");
  }
  return code;
}

}  // namespace vprov::faults
