// Each of the machine's networks is a VXLAN. A peer's end of it is its Service, which follows its pod.
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_link.h>
#include <linux/neighbour.h>
#include <net/if.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "agent.h"
#include "base/streams/ip_socket.h"
#include "netlink.h"

namespace vprov::agent {
namespace {

using net_helper::attribute;
using net_helper::bytes_of;

struct Ip {
  unsigned char family = AF_INET;
  std::string bytes = std::string(4, '\0');

  explicit Ip(const std::string& text) {
    if (text.find(':') != std::string::npos) family = AF_INET6, bytes.resize(16);
    if (::inet_pton(family, text.c_str(), bytes.data()) != 1) ::errx(1, "'%s' is no address", text.c_str());
  }
};

std::string mac_bytes(const std::string& text) {
  std::string bytes;
  for (const auto& part : unpack(text, ':'))
    bytes += static_cast<char>(std::strtoul(part.c_str(), nullptr, 16));
  return bytes;
}

void create(std::uint16_t type, std::uint16_t flags, const std::string& body, const std::string& action) {
  errno = net_helper::request(type, NLM_F_CREATE | flags, body);
  if (errno == EOPNOTSUPP) ::errx(1, "cannot %s: the node's kernel has no vxlan module", action.c_str());
  if (errno != 0 && errno != EEXIST) check(-1, action);
}

// The nodes learn of a new pod behind a Service a moment after it has started. A packet that comes through
// shows that they have. Not every network plugin sends a pod's own back to it, so this gives up in silence.
void await_tunnel(const std::string& address) {
  const Ip tunnel(address);
  const auto own = *socket_address(tunnel.family == AF_INET ? "0.0.0.0" : "::", tunnel_port);
  const auto service = *socket_address(address.c_str(), tunnel_port);
  pollfd receiver{.fd = ::socket(tunnel.family, SOCK_DGRAM, 0), .events = POLLIN};
  const bool is_free = ::bind(receiver.fd, &own.any, sizeof own) == 0;  // Else the cards exist.
  for (int attempt = 0; is_free && attempt < 100 && receiver.revents == 0; ++attempt) {
    // From a new port each time, or the node would remember that it led nowhere.
    const int sender = ::socket(tunnel.family, SOCK_DGRAM, 0);
    ::sendto(sender, "", 0, 0, &service.any, sizeof service);
    ::close(sender);
    ::poll(&receiver, 1, 30);
  }
  ::close(receiver.fd);
}

int add_card(const Fields& words, const Ip& tunnel) {
  const auto& name = words.at(0);
  const bool over_v6 = tunnel.family == AF_INET6;
  const int outer_mtu = std::atoi(read_text("/sys/class/net/eth0/mtu").c_str());
  const std::uint32_t mtu = (outer_mtu > 0 ? outer_mtu : 1400) - (over_v6 ? 70 : 50);
  const auto vxlan = attribute(IFLA_VXLAN_ID, bytes_of<std::uint32_t>(std::atoi(words.at(1).c_str()))) +
                     attribute(IFLA_VXLAN_PORT, bytes_of(htons(tunnel_port))) +
                     attribute(IFLA_VXLAN_LEARNING, bytes_of<char>(0)) +
                     (over_v6 ? attribute(IFLA_VXLAN_LOCAL6, std::string(16, '\0')) : "");
  create(RTM_NEWLINK, NLM_F_EXCL,
         bytes_of(ifinfomsg{.ifi_flags = IFF_UP, .ifi_change = IFF_UP}) +
             attribute(IFLA_IFNAME, name + '\0') + attribute(IFLA_ADDRESS, mac_bytes(words.at(2))) +
             attribute(IFLA_MTU, bytes_of(mtu)) +
             attribute(IFLA_LINKINFO, attribute(IFLA_INFO_KIND, "vxlan") + attribute(IFLA_INFO_DATA, vxlan)),
         "create the card " + name);
  const unsigned card = ::if_nametoindex(name.c_str());
  if (words.size() > 3) {
    const auto cidr = unpack(words[3], '/');
    const Ip address(cidr.at(0));
    const auto prefix = static_cast<unsigned char>(std::atoi(cidr.at(1).c_str()));
    auto body = bytes_of(ifaddrmsg{address.family, prefix, IFA_F_NODAD, RT_SCOPE_UNIVERSE, card}) +
                attribute(IFA_LOCAL, address.bytes);
    if (address.family == AF_INET && prefix < 31) {
      const auto broadcast = net_helper::read_struct<std::uint32_t>(address.bytes) | htonl(~0U >> prefix);
      body += attribute(IFA_BROADCAST, bytes_of(broadcast));
    }
    create(RTM_NEWADDR, NLM_F_EXCL, body, "give " + name + " the address " + words[3]);
  }
  return static_cast<int>(card);
}

std::string forwarding_entry(int card, const std::string& mac, std::string_view tunnel) {
  return bytes_of(ndmsg{.ndm_family = AF_BRIDGE,
                        .ndm_ifindex = card,
                        .ndm_state = NUD_PERMANENT | NUD_NOARP,
                        .ndm_flags = NTF_SELF}) +
         attribute(NDA_LLADDR, mac) + attribute(NDA_DST, tunnel);
}

// Broadcasts go to every entry of this address.
const std::string everyone(6, '\0');

void add_peer(int card, const Fields& words) {
  const Ip tunnel(words.at(1));
  create(RTM_NEWNEIGH, NLM_F_REPLACE, forwarding_entry(card, mac_bytes(words[0]), tunnel.bytes),
         "add a peer");
  create(RTM_NEWNEIGH, NLM_F_APPEND, forwarding_entry(card, everyone, tunnel.bytes), "add a peer");
}

// The address of a Service that is gone may be given to a stranger.
void drop_former_peers(const Fields& peers) {
  Fields tunnels;
  tunnels.reserve(peers.size());
  for (const auto& peer : peers) tunnels.push_back(Ip(unpack(peer, ' ').at(1)).bytes);
  Fields former;
  net_helper::request(RTM_GETNEIGH, NLM_F_DUMP, bytes_of(ndmsg{.ndm_family = AF_BRIDGE}), [&](auto entry) {
    const int card = net_helper::read_struct<ndmsg>(entry).ndm_ifindex;
    const auto find = [&](int type) {
      return std::string(net_helper::find_attribute(entry.substr(sizeof(ndmsg)), type));
    };
    std::string name(IF_NAMESIZE, '\0');
    const bool is_ours = ::if_indextoname(card, name.data()) != nullptr &&
                         (name.starts_with("eth") || name.starts_with("vprov"));
    if (is_ours && !find(NDA_DST).empty() && std::ranges::count(tunnels, find(NDA_DST)) == 0) {
      former.push_back(forwarding_entry(card, find(NDA_LLADDR), find(NDA_DST)));
    }
  });
  for (const auto& entry : former) net_helper::request(RTM_DELNEIGH, 0, entry);
}

void add_route(int card, const std::string& text) {
  const Ip address(text);
  const rtmsg route{.rtm_family = address.family,
                    .rtm_dst_len = static_cast<unsigned char>(8 * address.bytes.size()),
                    .rtm_table = RT_TABLE_MAIN,
                    .rtm_protocol = RTPROT_STATIC,
                    .rtm_scope = RT_SCOPE_LINK,
                    .rtm_type = RTN_UNICAST};
  create(RTM_NEWROUTE, NLM_F_EXCL,
         bytes_of(route) + attribute(RTA_DST, address.bytes) + attribute(RTA_OIF, bytes_of(card)),
         "add a route to " + text);
}

}  // namespace

void set_up_network(const Fields& fields) {
  const auto tunnel = values_of(fields, "tunnel");
  if (tunnel.empty()) return;
  const auto peers = values_of(fields, "peer");
  // What a killed vprov has started may still be waiting on the tunnel's port.
  const int lock = ::open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
  check(::flock(lock, LOCK_EX), "lock the network");
  if (!peers.empty()) await_tunnel(tunnel[0]);
  drop_former_peers(peers);
  int card = 0;
  for (const auto& field : fields) {
    const auto value = field.substr(field.find('=') + 1);
    if (field.starts_with("card=")) card = add_card(unpack(value, ' '), Ip(tunnel[0]));
    if (field.starts_with("peer=")) add_peer(card, unpack(value, ' '));
    if (field.starts_with("route=")) add_route(card, value);
  }
  ::close(lock);
}

}  // namespace vprov::agent
