#include <pugixml.hpp>

#include "config/domain_xml.h"
#include "config/net/session/plan.h"
#include "fixture.h"

namespace vprov::libvirt {
namespace {

File on_session(const std::vector<const char*>& networks = {}) {
  File file;
  file.set("libvirt", "qemu_use_session", "true");
  for (const auto* options : networks) file.network("private_network", options);
  return file;
}

std::vector<MachineCards> session_plan(const std::vector<std::vector<const char*>>& machines) {
  std::vector<MachineCards> cards;
  cards.reserve(machines.size());
  for (const auto& networks : machines) {
    cards.push_back({"m" + std::to_string(cards.size()), on_session(networks).config().cards});
  }
  plan_session_networks("p", cards);
  return cards;
}

TEST(Session, KnowsEveryAddressBeforeBoot) {
  auto machines =
      session_plan({{}, {R"({"ip": "10.0.0.1"})"}, {R"({"type": "dhcp"})"}, {R"({"ip": "fd00::5"})"}});
  EXPECT_EQ(machines[0].cluster_address(), "10.231.130.2");
  EXPECT_EQ(machines[1].attachments[1].router->address, "10.0.0.2/24");
  EXPECT_EQ(machines[2].cluster_address(), "172.28.128.2");
  EXPECT_EQ(plug_of("m2", machines[2].attachments[1]).lease, 0xac1c8002);
  EXPECT_FALSE(machines[3].attachments[1].router);

  const Json before = machines[3].attachments;
  machines.erase(machines.begin());
  machines[2].attachments = before;
  plan_session_networks("p", machines);
  EXPECT_EQ(Json(machines[2].attachments), before);
}

TEST(Session, GivesANameServerOnlyWithALeaseAndAtAFreeAddress) {
  const auto machines =
      session_plan({{R"({"ip": "10.0.0.254"})"}, {R"({"ip": "10.0.0.0", "type": "dhcp"})"}});
  EXPECT_EQ(machines[0].attachments[1].router->name_server, "");
  EXPECT_EQ(machines[1].attachments[1].router->name_server, "10.0.0.253");
}

TEST(Session, RemembersWhoSharesAStaticAddress) {
  const auto machines =
      session_plan({{R"({"ip": "10.0.0.5"})"}, {R"({"ip": "10.0.0.5"})"}, {R"({"ip": "10.0.0.6"})"}});
  EXPECT_THAT(Json(machines[0].attachments[1]).get<Attachment>().rivals, ElementsAre("m1"));
  EXPECT_THAT(machines[2].attachments[1].rivals, IsEmpty());
  // A snapshot's memory is loaded only if these are as they were stored.
  EXPECT_EQ(Json(Attachment{}).size(), 4);
}

TEST(Session, PlugsEachCardIntoASocket) {
  const auto config = on_session({R"({"ip": "10.0.0.5", "forward_mode": "none", "iface_name": "x"})",
                                  R"({"ip": "10.1.0.5", "virtualbox__intnet": true})",
                                  R"({"tunnel_type": "mcast", "tunnel_port": 5000})"})
                          .config();
  std::vector<MachineCards> machines{{"web", config.cards}};
  plan_session_networks("p", machines);
  const auto xml = parse_xml(domain_xml(config, {.machine = "web",
                                                 .attachments = machines[0].attachments,
                                                 .shares = {{"/place", "tag", "/s/folder"}},
                                                 .socket_folder = "/s"}));
  const auto values = [&](const char* xpath) {
    std::vector<std::string> found;
    for (const auto& match : xml.select_nodes(xpath)) found.emplace_back(match.attribute().value());
    return found;
  };
  EXPECT_THAT(values("//interface/@type"), ElementsAre("user", "user", "user", "mcast"));
  EXPECT_THAT(values("//interface/target/@dev | //filesystem/binary/@path | //filesystem/source/@dir"),
              IsEmpty());
  EXPECT_THAT(values("//filesystem/source/@socket"), ElementsAre("/s/folder"));
  EXPECT_EQ(values("//interface/alias/@name"), values("//@alias"));
  EXPECT_THAT(values("//@value[starts-with(., 'user')]"),
              ElementsAre(HasSubstr("restrict=off,net=10.231.130.0/24,host=10.231.130.1,dns=10.231.130.254,"
                                    "dhcpstart=10.231.130.2"),
                          HasSubstr("restrict=on,net=10.0.0.0/24,host=10.0.0.1")));
  const auto sockets = values("//@value[starts-with(., 'stream')]");
  EXPECT_EQ(sockets.size(), 5);
  for (const auto& options : sockets) EXPECT_TRUE(Plug::of_socket(options.substr(options.find("=/s/") + 4)));
}

TEST(Session, NamesWhatItCannotDo) {
  EXPECT_THAT(on_session().notices(), IsEmpty());
  EXPECT_THAT(on_session().network("public_network", "{}").errors(),
              ElementsAre(HasSubstr("Vagrantfile:2: qemu:///session cannot")));
  auto file =
      on_session({R"({"ip": "10.0.0.5", "libvirt__tftp_root": "/t", "libvirt__forward_mode": "route"})"});
  file.set("libvirt", "autostart", "true");
  EXPECT_FALSE(file.config().autostart);
  EXPECT_THAT(
      file.notices(),
      ElementsAre(HasSubstr("Vagrantfile:3: 'autostart' has no effect"), HasSubstr("'route' works as 'nat'"),
                  HasSubstr("Vagrantfile:2: 'tftp_root' has no effect"), HasSubstr("the host does not")));
}

}  // namespace
}  // namespace vprov::libvirt
