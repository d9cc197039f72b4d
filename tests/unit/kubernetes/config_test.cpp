#include <gmock/gmock.h>

#include <random>

#include "base/formats/base64.h"
#include "config/kubeconfig.h"
#include "config/network_plan.h"
#include "config/objects.h"
#include "config/quantity.h"
#include "config/yaml.h"

namespace vprov::kubernetes {
namespace {

using testing::Contains;
using testing::StartsWith;

Instance machine_at(const std::string& name, const std::string& address = {}) {
  Instance machine{.spec = {.name = name, .provider = "kubernetes"}};
  if (!address.empty()) machine.spec.networks.push_back({"private_network", {.values = {{"ip", address}}}});
  return machine;
}

TEST(Kubeconfig, TheFirstFileToDefineSomethingWinsAndPathsAreItsOwn) {
  const TemporaryFolder folder;
  const std::vector files{folder.path() / "missing", folder.path() / "one/config",
                          folder.path() / "two/config"};
  write_atomically(files[1], "\xEF\xBB\xBFusers:\r\n- name: u\r\n  user: {client-key: key.pem}\r\n");
  write_atomically(files[2], R"(current-context: c
users: [{name: u, user: {token: other}}]
clusters: [{name: k, cluster: {server: "example.test:6443/"}}]
contexts: [{name: c, context: {cluster: k, user: u, namespace: 007}}])");
  const auto context = load_context(files, "");
  EXPECT_EQ(context.server, "https://example.test:6443");
  EXPECT_EQ(context.name_space, "007");
  EXPECT_EQ(context.user, (Json{{"client-key", (folder.path() / "one/key.pem").string()}}));
  EXPECT_THROW(load_context(files, "d"), Error);
  EXPECT_THROW(parse_yaml("&a [*a]", "file"), Error);
}

TEST(Quantity, HasKubernetesUnits) {
  EXPECT_EQ(parse_quantity("500m"), 0.5);
  EXPECT_EQ(parse_quantity("1.5Ki"), 1536);
  EXPECT_EQ(parse_quantity("2G"), 2e9);
  for (const char* text : {"", "-1", "1GB", "inf", "1ki", "Mi"}) EXPECT_FALSE(parse_quantity(text)) << text;
}

TEST(Objects, AnyMachineGetsAValidNameOfItsOwn) {
  std::set<std::string> names;
  for (const std::string& name :
       std::vector<std::string>{"web", "Web", "web_", "é", "-", std::string(200, 'a')}) {
    const auto object = object_name("0123456789abcdef", name);
    EXPECT_TRUE(is_dns_label(object) && names.insert(object).second) << object;
  }
}

TEST(NetworkPlan, MachinesKeepTheirAddressesAndReachEachOthersNames) {
  auto a = machine_at("a", "192.168.56.11");
  auto b = machine_at("b");
  auto c = machine_at("c", "192.168.56.11");
  assign_addresses({&a, &b});
  const auto first = b.address;
  assign_addresses({&b, &a});
  EXPECT_EQ(a.address, "192.168.56.11");
  EXPECT_EQ(b.address, first);
  const auto members = Json::array({network_member(a, "10.96.0.2"), network_member(b, "10.96.0.3")});
  EXPECT_THAT(wiring_of("1", "b", members), Contains("route=192.168.56.11"));
  EXPECT_THAT(wiring_of("1", "a", members), Contains(StartsWith("peer=")).Times(1));
  EXPECT_THROW(require_outside_networks(a, "192.168.56.200", "a Service"), Error);
  EXPECT_THROW(assign_addresses({&a, &c}), Error);
}

TEST(Frames, AnyBytesArriveWholeHoweverTheyAreCut) {
  std::mt19937 random(1);
  std::vector<std::string> sent(200);
  std::string bytes;
  for (auto& payload : sent) {
    std::generate_n(std::back_inserter(payload), random() % 600, [&] { return static_cast<char>(random()); });
    bytes += agent::encode(agent::Kind::out, payload);
    EXPECT_EQ(from_base64(to_base64(payload)), payload);
  }
  agent::FrameReader reader;
  std::vector<std::string> received;
  for (std::size_t at = 0, size = 0; at < bytes.size(); at += size) {
    reader.feed(std::string_view(bytes).substr(at, size = 1 + random() % 900));
    while (const auto frame = reader.next()) received.push_back(frame->payload);
  }
  EXPECT_EQ(received, sent);
}

}  // namespace
}  // namespace vprov::kubernetes
