#include "switch/switch.h"

#include "fixture.h"
#include "switch/bytes.h"

namespace vprov::libvirt {
namespace {

class Switching : public testing::Test {
 protected:
  static constexpr std::uint64_t everyone = 0xffffffffffff;
  static constexpr std::uint32_t gateway = 0x0a000001;
  static constexpr std::uint64_t gateway_mac = 0x52550a000001;

  Switching() {
    for (const auto& plug : {a, b, c, stranger}) {
      fabric.add(plug.card_socket(), plug);
      fabric.add(plug.router_socket(), plug);
    }
  }

  static std::string frame(std::uint64_t to, const Plug& from, unsigned type = 0x0806,
                           const std::string& rest = {}) {
    return bytes_of(to, 6) + bytes_of(from.mac, 6) + bytes_of(type, 2) + rest;
  }

  // `rest` follows the two ports.
  std::string packet(std::uint64_t to, unsigned protocol, std::uint32_t target, unsigned port,
                     const std::string& rest = {}) const {
    return frame(to, a, 0x0800,
                 bytes_of(0x4500, 2) + bytes_of(24 + rest.size(), 2) + bytes_of(0, 5) +
                     bytes_of(protocol, 1) + bytes_of(0, 2) + bytes_of(gateway, 4) + bytes_of(target, 4) +
                     bytes_of(4000, 2) + bytes_of(port, 2) + rest);
  }

  // The sockets that get it.
  std::set<std::string> send(const std::string& socket, const std::string& bytes) {
    EXPECT_TRUE(fabric.receive(fabric.ports().at(socket), bytes_of(bytes.size(), 4) + bytes));
    std::set<std::string> reached;
    for (auto& [name, port] : fabric.ports()) {
      if (port.outgoing.empty()) continue;
      reached.insert(name);
      last[name] = std::exchange(port.outgoing, {}).substr(4);
    }
    return reached;
  }

  bool is_routed(const std::string& bytes) {
    return send(a.card_socket(), bytes).contains(a.router_socket());
  }

  const Plug a{1, 1, 0x5200000000a1, gateway, 0x0a000002};
  const Plug b{2, 1, 0x5200000000b1, gateway};
  const Plug c{3, 1, 0x5200000000c1, gateway};
  const Plug stranger{4, 2, b.mac, gateway};
  Switch fabric;
  std::map<std::string, std::string> last;
};

TEST_F(Switching, FloodsOneNetworkUntilItHasLearnt) {
  EXPECT_THAT(send(a.card_socket(), frame(everyone, a)),
              ElementsAre(a.router_socket(), b.card_socket(), c.card_socket()));
  send(stranger.card_socket(), frame(everyone, stranger));
  EXPECT_THAT(send(a.card_socket(), frame(b.mac, a)), ElementsAre(b.card_socket(), c.card_socket()));
  EXPECT_THAT(send(b.card_socket(), frame(a.mac, b)), ElementsAre(a.card_socket()));
  EXPECT_THAT(send(a.card_socket(), frame(b.mac, a)), ElementsAre(b.card_socket()));
  EXPECT_THAT(send(a.router_socket(), frame(everyone, a)), ElementsAre(a.card_socket()));
  fabric.remove(b.card_socket());
  EXPECT_THAT(send(a.card_socket(), frame(b.mac, a)), ElementsAre(c.card_socket()));
  EXPECT_THAT(send(b.router_socket(), frame(everyone, b)), IsEmpty());
}

TEST_F(Switching, BoundsWhatItKeeps) {
  const auto large = frame(everyone, a, 0x0806, std::string(60'000, 'x'));
  auto& port = fabric.ports().at(a.card_socket());
  for (int count = 0; count < 40; ++count) fabric.receive(port, bytes_of(large.size(), 4) + large);
  const auto queued = fabric.ports().at(b.card_socket()).outgoing.size();
  EXPECT_EQ(queued, Switch::most_queued / (large.size() + 4) * (large.size() + 4));
  EXPECT_FALSE(fabric.receive(port, bytes_of(1 << 20, 4)));
}

TEST_F(Switching, KeepsGuestsFromTheHostsLoopbackAndTheirMulticastsAtHome) {
  const auto tcp_with = [](unsigned flags) { return bytes_of(flags, 10) + bytes_of(0, 6); };
  EXPECT_TRUE(is_routed(packet(gateway_mac, 6, 0xc6336401, 80, tcp_with(2))));
  EXPECT_TRUE(is_routed(packet(gateway_mac, 6, gateway, 80, tcp_with(18))));
  for (const std::uint32_t target : {gateway, 0x7f000001U, 0U, 0xffffffffU, 0xe00000fbU}) {
    EXPECT_FALSE(is_routed(packet(gateway_mac, 6, target, 80, tcp_with(2))));
    EXPECT_FALSE(is_routed(packet(gateway_mac, 17, target, 4000)));
  }
  EXPECT_FALSE(is_routed(packet(everyone, 17, 0x0a0000ff, 137)));
  send(a.router_socket(), packet(a.mac, 17, a.lease, 53));
  EXPECT_TRUE(is_routed(packet(gateway_mac, 17, gateway, 4000)));
}

TEST_F(Switching, LeasesOnlyTheCardsOwnAddress) {
  const auto request = [&](const Plug& client, std::uint32_t address) {
    return packet(everyone, 17, 0xffffffff, 67,
                  std::string(4 + 28, '\0') + bytes_of(client.mac, 6) + std::string(206, '\0') +
                      bytes_of(0x350103003204, 6) + bytes_of(address, 4) + "\xff");
  };
  ASSERT_TRUE(is_routed(request(a, 0x0a000005)));
  EXPECT_EQ(last[a.router_socket()], request(a, a.lease));
  EXPECT_EQ(last[b.card_socket()], request(a, 0x0a000005));
  EXPECT_FALSE(is_routed(request(b, 0x0a000005)));
  EXPECT_FALSE(send(b.card_socket(), request(b, 0)).contains(b.router_socket()));
}

}  // namespace
}  // namespace vprov::libvirt
