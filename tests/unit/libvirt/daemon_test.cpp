#include "base/environment.h"
#include "config/daemon/host_facts.h"
#include "config/daemon/selection.h"
#include "fixture.h"

namespace vprov::libvirt {
namespace {

class Daemons : public testing::Test {
 protected:
  void SetUp() override { ::unsetenv("LIBVIRT_DEFAULT_URI"); }
  void TearDown() override { SetUp(); }
  static void prefer(const char* uri) { ::setenv("LIBVIRT_DEFAULT_URI", uri, 1); }

  static File file_with(const char* settings) {
    File file;
    const auto all = Json::parse(settings);
    for (const auto& item : all.items()) file.set("libvirt", item.key(), item.value().dump().c_str());
    return file;
  }
  static std::string uri_for(const char* settings) { return file_with(settings).config().daemon.uri; }

  static MachineSpec spec_with(const char* settings) {
    MachineSpec spec{.name = "web"};
    const auto all = Json::parse(settings);
    for (const auto& item : all.items())
      spec.providers["libvirt"].values.push_back({item.key(), item.value()});
    return spec;
  }
  static Instance made(const char* then, const char* now) {
    return {.spec = spec_with(then), .today = std::make_shared<MachineSpec>(spec_with(now))};
  }
};

TEST_F(Daemons, FindTheirKeysFromAnyFolder) {
  const auto daemon =
      file_with(R"({"uri": "qemu+ssh://big/system?keyfile=k&known_hosts=~/h"})").config().daemon;
  EXPECT_EQ(daemon.parameter("keyfile"), fs::current_path() / "k");
  EXPECT_EQ(daemon.parameter("known_hosts"), home_folder() / "h");
}

TEST_F(Daemons, GiveAProxyCommandTheUsualKey) {
  auto file = file_with(R"({"uri": "qemu+ssh://big/system", "proxy_command": "ssh -i {id_ssh_key_file}"})");
  EXPECT_EQ(file.config().daemon.proxy_command, "ssh -i " + (home_folder() / ".ssh/id_rsa").string());
}

TEST_F(Daemons, FollowVagrantLibvirtsSettings) {
  EXPECT_EQ(uri_for(R"({"host": "big", "connect_via_ssh": true, "username": "a@b", "port": 2222})"),
            "qemu+ssh://a%40b@big:2222/system?no_verify=1");
  EXPECT_EQ(uri_for(R"({"host": "fd00::1", "id_ssh_key_file": "/a key&", "socket": "/s"})"),
            "qemu+ssh://[fd00::1]/system?keyfile=/a%20key%26&no_verify=1&socket=/s");
  EXPECT_THAT(uri_for(R"({"host": "big", "id_ssh_key_file": "lab"})"), HasSubstr("/.ssh/lab"));
  EXPECT_EQ(
      uri_for(R"({"uri": "qemu+ssh://me@big/system?keyfile=/k", "username": "x", "id_ssh_key_file": "/y"})"),
      "qemu+ssh://me@big/system?keyfile=/k");
  EXPECT_EQ(uri_for(R"({"host": "localhost", "username": "root"})"), "qemu:///system");
  EXPECT_TRUE(file_with(R"({"host": "127.0.0.1", "connect_via_ssh": true})").config().daemon.is_remote());
  EXPECT_EQ(
      file_with(R"({"uri": "qemu+ssh://me@big/system", "proxy_command": "ssh {username}@{host} -W %h:%p"})")
          .config()
          .daemon.proxy_command,
      "ssh me@big -W %h:%p");
}

TEST_F(Daemons, ComeFromTheEnvironmentUnlessTheFileSays) {
  prefer("qemu+libssh2://big/system");
  EXPECT_EQ(uri_for(R"({"username": "me"})"), "qemu+ssh://me@big/system");
  EXPECT_EQ(uri_for(R"({"connect_via_ssh": false})"), "qemu:///system");
  EXPECT_EQ(uri_for(R"({"host": "localhost"})"), "qemu:///system");
  EXPECT_EQ(uri_for(R"({"uri": "qemu:///system"})"), "qemu:///system");
}

TEST_F(Daemons, AreRefusedWithTheCause) {
  for (const auto& [uri, cause] : {std::pair{"qemu+tcp://big/system", "only be reached by SSH"},
                                   {"qemu://big/system", "only be reached by SSH"},
                                   {"qemu+ssh://big/session", "system daemon"},
                                   {"xen:///system", "QEMU driver"},
                                   {"qemu+ssh://-oProxyCommand=x/system", "not a valid name"},
                                   {"qemu+ssh://a%24(b)@big/system", "not a valid name"},
                                   {"qemu+ssh://big:65536/system", "its port"},
                                   {"qemu+ssh://me:hunter2@big/system", "holds a password"}}) {
    const auto errors = File().set("libvirt", "uri", Json(uri).dump().c_str()).errors();
    EXPECT_THAT(errors,
                ElementsAre(AllOf(HasSubstr("Vagrantfile:1"), HasSubstr(cause), Not(HasSubstr("hunter2")))));
  }
  EXPECT_THAT(file_with(R"({"uri": "qemu+ssh://big/system?sshauth=agent"})").notices(),
              ElementsAre(HasSubstr("'sshauth'")));
  EXPECT_THAT(file_with(R"({"id_ssh_key_file": "/no/key"})").notices(), ElementsAre(HasSubstr("/no/key")));
  EXPECT_THAT(file_with(R"({"proxy_command": "nc %h %p"})").notices(), ElementsAre(HasSubstr("no effect")));
}

TEST_F(Daemons, NameTheSettingsThatTheUriOverrules) {
  EXPECT_THAT(
      file_with(
          R"({"uri": "qemu:///system", "host": "big", "connect_via_ssh": true, "qemu_use_session": true})")
          .notices(),
      ElementsAre(HasSubstr("'connect_via_ssh'"), HasSubstr("'host'"), HasSubstr("'qemu_use_session'")));
  EXPECT_THAT(file_with(R"({"uri": "qemu+ssh://me@big:23/system", "username": "you", "port": 24})").notices(),
              ElementsAre(HasSubstr("'port'"), HasSubstr("'username'")));
  for (const auto* agreeing :
       {R"({"uri": "qemu:///system", "host": "localhost", "connect_via_ssh": false})",
        R"({"uri": "qemu+ssh://big/system", "host": "big", "username": "me", "port": 23})"}) {
    EXPECT_THAT(file_with(agreeing).notices(), ElementsAre()) << agreeing;
  }
}

TEST_F(Daemons, KeepTheirMachines) {
  const auto* own = "qemu+ssh://me@big/system";
  const auto* other_login = R"({"uri": "qemu+ssh://you@big:22/system?keyfile=/k"})";
  EXPECT_EQ(daemon_with(made("{}", other_login), own).user, "you");
  for (const auto* now :
       {"{}", R"({"uri": "qemu+tcp://big/system"})", R"({"uri": "qemu+ssh://big:2222/system"})",
        R"({"uri": "qemu+ssh://big/system?socket=/s"})"}) {
    EXPECT_THROW(daemon_with(made("{}", now), own), Error) << now;
  }
  EXPECT_EQ(daemon_with({.spec = spec_with("{}")}, own).uri, own) << "without a file, nothing is selected";
  EXPECT_NO_THROW(daemon_with(made("{}", "{}"), "qemu+unix:///system?socket=/var/run/libvirt/libvirt-sock"));
}

TEST_F(Daemons, KeepWhatWasTakenForLocal) {
  const auto* loopback = R"({"host": "localhost", "connect_via_ssh": true})";
  EXPECT_FALSE(daemon_with(made(loopback, loopback), "qemu:///system").is_remote());
  EXPECT_THROW(daemon_with(made("{}", loopback), "qemu:///system"), Error);
  prefer("qemu+ssh://127.0.0.1/system");
  EXPECT_THROW(daemon_with(made("{}", "{}"), "qemu:///system"), Error);
}

TEST_F(Daemons, RunWhatTheirHostRuns) {
  Findings findings;
  const BoxImage box{.architecture = "arm64"};
  EXPECT_EQ(read_config({}, "/project", findings, box, Daemon{.processor = "aarch64"}).driver, "kvm");
  EXPECT_EQ(read_config({}, "/project", findings, box, Daemon{.processor = "x86_64"}).driver, "qemu");
}

TEST(HostFacts, AreReadAmidAShellsChatter) {
  const auto facts = HostFacts::parse(
      "Welcome!\nkvm is fun\nvprov boot 1-2\nvprov device br0 ethernet bridge\nvprov device tun0 \n"
      "vprov address br0 10.1.2.3/16\nvprov default br0\n");
  EXPECT_EQ(facts.boot_id, "1-2");
  EXPECT_FALSE(facts.has_kvm);
  ASSERT_EQ(facts.devices.size(), 2U);
  EXPECT_TRUE(facts.devices[0].is_bridge);
  EXPECT_FALSE(facts.devices[1].is_ethernet);
  EXPECT_EQ(facts.subnets.at(0).subnet.str(), "10.1.0.0/16");
  EXPECT_THAT(facts.default_route_devices, ElementsAre("br0"));
}

}  // namespace
}  // namespace vprov::libvirt
