#include <gmock/gmock.h>

#include <set>

#include "model/folders.h"
#include "sdk/faults/helper.h"
#include "sdk/net/address_pool.h"
#include "sdk/net/host_ports.h"

namespace vprov {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Address ip(const char* text) {
  return Address::parse(text).value();
}

std::vector<std::string> allocated(const std::vector<AddressRequest>& requests) {
  std::vector<std::string> texts;
  for (const auto& address : allocate_addresses(requests)) texts.push_back(address.str());
  return texts;
}

Settings options(const char* json) {
  Settings settings{.where = {"Vagrantfile", 2}};
  const auto parsed = Json::parse(json);
  for (const auto& item : parsed.items())
    settings.values.push_back({item.key(), item.value(), settings.where});
  return settings;
}

TEST(AddressPool, ServesFixedThenFormerThenNewAddresses) {
  AddressPool pool("lan", {*Subnet::parse("10.0.0.0/24")}, {ip("10.0.0.0"), ip("10.0.0.4")});
  EXPECT_FALSE(pool.reserve(ip("10.0.0.1"), "the gateway"));
  EXPECT_EQ(pool.reserve(ip("10.0.0.1"), "a machine"), "the gateway");
  EXPECT_THAT(
      allocated({{&pool, "new"}, {&pool, "old", {"10.9.0.2", "10.0.0.2"}}, {&pool, "ousted", {"10.0.0.1"}}}),
      ElementsAre("10.0.0.3", "10.0.0.2", "10.0.0.4"));
  EXPECT_THAT([&] { pool.take_next("late", {}); },
              ThrowsMessage<Error>(HasSubstr("no address left for 'late'")));
}

TEST(AddressPool, CountsFromTheTopAndAvoidsOnlyForNewcomers) {
  const auto avoid = [](Address address) { return address >= ip("fd00::8"); };
  AddressPool pool("lan", {*Subnet::parse("fd00::/64")}, {ip("fd00::5"), ip("fd00::9"), true, avoid});
  EXPECT_THAT(allocated({{&pool, "new"}, {&pool, "old", {"fd00::8"}}}), ElementsAre("fd00::7", "fd00::8"));
}

TEST(HostPorts, ACorrectionTakesNoPortThatAnotherLineAsksFor) {
  std::set<int> busy{80};
  const auto take = [&](const PortSpec&, int host) { return busy.insert(host).second; };
  const PortSpec flexible{.host = 80, .auto_correct = true};
  EXPECT_THAT(choose_host_ports({flexible, {.host = 2200, .auto_correct = true}, {.host = 2201}, {}},
                                {2200, 2202}, take),
              ElementsAre(2202, 2200, 2201, 0));
  EXPECT_THAT(
      [&] {
        choose_host_ports({flexible}, {2200, 2202}, take);
      },
      ThrowsMessage<Error>(HasSubstr("so is every spare one")));
  EXPECT_THAT(
      choose_host_ports({{.host = 80, .auto_correct = true, .any_will_do = true}}, {2200, 2202}, take),
      ElementsAre(0));
}

TEST(Model, ParsesNetworksAndPortsForTheMachinesProvider) {
  const MachineSpec spec{
      .provider = "mine",
      .networks = {
          {"private_network", options(R"({"ip": "10.0.0.2", "mine__netmask": 16, "other__ip": "x"})")},
          {"public_network", options(R"({"disabled": true})")},
          {"forwarded_port",
           options(R"({"guest": 53, "host": "5353", "protocol": "udp", "host_ip": "*"})")}}};
  Findings findings;
  const auto networks = networks_of(spec, findings);
  ASSERT_EQ(networks.size(), 1);
  EXPECT_EQ(networks[0].address->str(), "10.0.0.2/16");
  const auto port = ports_of(spec, findings).at(0);
  EXPECT_EQ(std::tuple(port.host_address, port.host, port.guest, port.protocol),
            std::tuple("0.0.0.0", 5353, 53, "udp"));
  EXPECT_TRUE(findings.errors().empty());
}

TEST(Model, ReportsEveryMistakeInAPort) {
  Findings findings;
  ports_of({.networks = {{"forwarded_port", options(R"({"host": 70000, "protocol": "x", "host_ip": "y"})")}}},
           findings);
  EXPECT_EQ(findings.errors().size(), 4);
}

TEST(Faults, ADamagedIdentityIsRefusedByName) {
  const auto cut_from = [](const NetworkIdentity& peer) {
    faults::helper_arguments({}, {{peer, {.cut = true}}});
  };
  cut_from({{"02:00:00:00:00:Fe"}, {"192.0.2.1", "fd00::1"}});
  for (const std::string text : {"", "x", "02:00:00:00:00:0x", "ffffffffffffffffff"}) {
    EXPECT_THAT([&] { cut_from({.macs = {text}}); }, ThrowsMessage<Error>(HasSubstr("'" + text + "'")));
    EXPECT_THAT([&] { cut_from({.addresses = {text}}); }, ThrowsMessage<Error>(HasSubstr("'" + text + "'")));
  }
}

TEST(Model, FindsReadOnlyAmongJoinedMountOptions) {
  Findings findings;
  const auto folder =
      folders_of({.folders = {{"/a", "/b", options(R"({"mount_options": ["noexec,ro"]})")}}}, findings).at(0);
  EXPECT_THAT(folder.mount_options, ElementsAre("noexec", "ro"));
  EXPECT_TRUE(folder.read_only);
}

}  // namespace
}  // namespace vprov
