#include <gmock/gmock.h>

#include <random>

#include "config/create_args.h"
#include "config/env_file.h"
#include "config/etc_edits.h"
#include "config/names.h"
#include "config/port_spec.h"
#include "config/ssh_url.h"
#include "config/volume_spec.h"
#include "engine/exec/exec_stream.h"
#include "sdk/container/settings.h"

namespace vprov::docker {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string frame(char kind, const std::string& payload) {
  std::string bytes{kind, 0, 0, 0};
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(payload.size() >> shift);
  return bytes + payload;
}

TEST(SshUrl, ReadsWhatTheDockerProgramDoes) {
  const auto parts = [](const char* text) {
    const auto url = SshUrl::parse(text);
    return url.user + "|" + url.host + "|" + std::to_string(url.port) + "|" + url.socket;
  };
  EXPECT_EQ(parts("ssh://big"), "|big|0|");
  EXPECT_EQ(parts("ssh://me@big:2200/"), "me|big|2200|");
  EXPECT_EQ(parts("ssh://me%40corp@[fd00::1]/run/my%20docker.sock"), "me@corp|fd00::1|0|/run/my docker.sock");
  EXPECT_EQ(parts("ssh://me@corp@[::1]:22/podman.sock?secure=true"), "me@corp|::1|22|/podman.sock");
  for (const char* bad :
       {"ssh://", "ssh://me@", "ssh://big:x", "ssh://big:65536", "ssh://big?a", "ssh://a%0ab"})
    EXPECT_THAT([&] { SshUrl::parse(bad); }, ThrowsMessage<Error>(HasSubstr(bad)));
  for (const char* secret : {"ssh://me:hush@big", "ssh://me:hush/more@big"})
    EXPECT_THAT([&] { SshUrl::parse(secret); }, ThrowsMessage<Error>(testing::Not(HasSubstr("hush"))));
}

TEST(ExecStream, GivesTheSameBytesHoweverTheyAreCut) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Captured sent;
    std::string wire;
    for (int count = 0; count < 8; ++count) {
      std::string payload(random() % 600, '\0');
      for (auto& byte : payload) byte = static_cast<char>(random());
      const bool is_error = random() % 2 == 0;
      (is_error ? sent.err : sent.out) += payload;
      wire += frame(is_error ? 2 : 1, payload);
    }
    Captured received;
    ExecStream stream(received.sink());
    for (std::string_view rest = wire; !rest.empty();) {
      const auto piece = rest.substr(0, 1 + random() % 20);
      stream.feed(piece);
      rest.remove_prefix(piece.size());
    }
    ASSERT_EQ(received.out, sent.out);
    ASSERT_EQ(received.err, sent.err);
  }
}

TEST(ExecStream, ThrowsTheEnginesFailure) {
  EXPECT_THAT([] { ExecStream({}).feed(frame(3, "out of disk")); },
              ThrowsMessage<Error>(HasSubstr("out of disk")));
}

TEST(ExecStream, RefusesWhatIsNoFrame) {
  EXPECT_THROW(ExecStream({}).feed("plain text"), Error);
}

Json body_for(const std::vector<std::string>& words) {
  Findings findings;
  auto body = parse_create_args(words, {"Vagrantfile", 7}, findings);
  findings.throw_errors();
  return body;
}

TEST(CreateArgs, TakesAValueInEveryWayThatDockerDoes) {
  for (const auto& words : std::vector<std::vector<std::string>>{
           {"--memory", "1.5g"}, {"--memory=1536MB"}, {"-m", "1536m"}, {"-m1.5GiB"}, {"-m=1610612736"}}) {
    EXPECT_EQ(body_for(words), Json::parse(R"({"HostConfig": {"Memory": 1610612736}})")) << words[0];
  }
}

TEST(CreateArgs, SplitsJoinedLetters) {
  EXPECT_EQ(body_for({"-ditu", "web"}), Json::parse(R"({"OpenStdin": true, "Tty": true, "User": "web"})"));
}

TEST(CreateArgs, CollectsRepeatedFlags) {
  EXPECT_EQ(
      body_for({"--cap-add", "A", "--cap-add=B", "--tmpfs", "/run", "--tmpfs", "/tmp:exec,size=1m",
                "--init=false"}),
      Json::parse(R"({"HostConfig": {"CapAdd": ["A", "B"], "Tmpfs": {"/run": "", "/tmp": "exec,size=1m"},
                                           "Init": false}})"));
}

TEST(CreateArgs, TranslatesStructuredValues) {
  EXPECT_EQ(body_for({"--device", "/dev/fuse:r", "--ulimit", "nofile=10:20", "--cpus", "0.5", "--add-host",
                      "a:::1", "--mount", "type=bind,src=/a,dst=/b,ro"})["HostConfig"],
            Json::parse(R"({
    "Devices": [{"PathOnHost": "/dev/fuse", "PathInContainer": "/dev/fuse", "CgroupPermissions": "r"}],
    "Ulimits": [{"Name": "nofile", "Soft": 10, "Hard": 20}],
    "NanoCpus": 500000000,
    "ExtraHosts": ["a:::1"],
    "Mounts": [{"Type": "bind", "Source": "/a", "Target": "/b", "ReadOnly": true}]})"));
}

TEST(CreateArgs, AsksForGpusAsDockerDoes) {
  EXPECT_EQ(body_for({"--gpus", "all", "--gpus=2", "--gpus",
                      R"("device=0,1",capabilities=utility)"})["HostConfig"]["DeviceRequests"],
            Json::parse(R"([
    {"Count": -1, "Capabilities": [["gpu"]]},
    {"Count": 2, "Capabilities": [["gpu"]]},
    {"DeviceIDs": ["0", "1"], "Capabilities": [["utility", "gpu"]]}])"));
  for (const char* value : {"", "some", "device=0,1"})
    EXPECT_THROW(body_for({"--gpus", value}), Error) << value;
}

TEST(CreateArgs, ReadsTimes) {
  EXPECT_EQ(body_for({"--health-timeout", "1m0.5s"})["Healthcheck"]["Timeout"], 60'500'000'000);
  for (const char* value : {"", "30", "s", "1d", "-1s", "2000000h2000000h"}) {
    EXPECT_THROW(body_for({"--health-timeout", value}), Error) << value;
  }
}

TEST(EnvFile, IsReadHoweverItWasSaved) {
  EXPECT_THAT(parse_env_file("\xEF\xBB\xBF"
                             "A=1\r\n  # note\r\rB=\"x\" # y\nNOT_SET_ON_THE_HOST\nC=",
                             "f"),
              testing::ElementsAre("A=1", "B=\"x\" # y", "C="));
  for (const char* text : {"A=1\nexport B=2", "A=1\n=2", "A=1\nB=caf\xE9"}) {
    try {
      parse_env_file(text, "f");
      ADD_FAILURE() << text;
    } catch (const Error& error) {
      EXPECT_EQ(error.problems().at(0).where.line, 2);
    }
  }
}

TEST(EtcEdits, KeepsTheUsersLinesAndTakesDockersNewOnes) {
  const EtcFile old{"local\nold host\nunwanted\n",
                    "first\nlocal\nold host\n# vprov: begin\nstale\n# vprov: end\nlast\n"};
  EXPECT_EQ(reapply_edits("hosts", old, "local\nnew host\nunwanted\n"), "first\nlocal\nlast\nnew host\n");
  EXPECT_EQ(reapply_edits("resolv.conf", {"a\nb\n", "a\nb\n"}, "c\na\n"), "c\na\n");
}

TEST(CreateArgs, NamesEveryFault) {
  Findings findings;
  parse_create_args({"--link", "all", "--memory", "lots", "stray", "--cap-ad=X", "--user"},
                    {"Vagrantfile", 7}, findings);
  std::vector<std::string> messages;
  for (const auto& error : findings.errors()) messages.push_back(error.str());
  EXPECT_THAT(messages,
              testing::ElementsAre(HasSubstr("Vagrantfile:7: the flag '--link'"), HasSubstr("not 'lots'"),
                                   HasSubstr("'stray'"), HasSubstr("Did you mean '--cap-add'?"),
                                   HasSubstr("'--user' in create_args needs a value")));
}

TEST(CreateArgs, ReportsAnyWordsWithoutThrowing) {
  const std::vector<std::string> pieces{"",     "-",       "--",       "=",        ":",      ",",  "/",
                                        "1e99", "nan",     "i",        "m",        "ro",     "-m", "dst",
                                        "-l",   "--mount", "--ulimit", "--device", "--tmpfs"};
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    std::vector<std::string> words(random() % 4);
    for (auto& word : words) {
      for (auto count = random() % 4; count > 0; --count) word += pieces[random() % pieces.size()];
    }
    Findings findings;
    ASSERT_TRUE(parse_create_args(words, {}, findings).is_object());
  }
}

std::string mappings(std::string_view spec) {
  std::string text;
  for (const auto& port : parse_ports(spec, {})) {
    text += port.host_address + " " + std::to_string(port.host) + ">" + guest_key(port) + ";";
  }
  return text;
}

TEST(PortSpec, ListensOnLoopbackUnlessToldOtherwise) {
  EXPECT_EQ(mappings("80"), "127.0.0.1 0>80/tcp;");
  EXPECT_EQ(mappings("8080:80"), "127.0.0.1 8080>80/tcp;");
  EXPECT_EQ(mappings("0.0.0.0:53:54/udp"), "0.0.0.0 53>54/udp;");
  EXPECT_EQ(mappings("[::1]::80"), "::1 0>80/tcp;");
}

TEST(PortSpec, PairsRanges) {
  EXPECT_EQ(mappings("10-11:20-21"), "127.0.0.1 10>20/tcp;127.0.0.1 11>21/tcp;");
}

TEST(PortSpec, RefusesNonsense) {
  for (const char* spec :
       {"", "0", "http", "80:", "70000:80", "1-3:1-2", "9-8", "80/icmp", "host:1:2", "[:1:2"}) {
    EXPECT_THROW(parse_ports(spec, {}), Error) << spec;
  }
}

TEST(Volume, StartsARelativeSourceAtTheProject) {
  EXPECT_EQ(Volume::parse("./data:/data:ro", "/project", {}).str(), "/project/data:/data:ro");
  EXPECT_EQ(Volume::parse("data:/data", "/project", {}).source, "data");
  EXPECT_THAT([] { Volume::parse("./data:/data", "/at 10:30", {}); },
              ThrowsMessage<Error>(HasSubstr("has a colon in it")));
}

TEST(Names, TellARegistrysPortFromATag) {
  EXPECT_EQ(with_tag("localhost:5000/app"), "localhost:5000/app:latest");
  EXPECT_EQ(with_tag("debian:12"), "debian:12");
  EXPECT_EQ(registry_of("localhost:5000/app"), "localhost:5000");
  EXPECT_EQ(registry_of("debian:12"), docker_hub);
  EXPECT_EQ(registry_of("team/app"), registry_at("https://index.docker.io/v1/"));
}

TEST(Names, MakeAnyMachineNameAHostname) {
  EXPECT_EQ(container::hostname_for("_web_1.x "), "web-1-x");
  EXPECT_EQ(container::hostname_for("é"), "machine");
}

TEST(EtcFiles, LinesOfOtherShapesAreLeftOutOfTheListing) {
  EXPECT_EQ(parse_etc_listing("hosts\nhosts:::1 a\nmotd\nhosts:\nhostname", {"hosts", "hostname"}),
            (std::map<std::string, std::string>{{"hosts", "::1 a\n\n"}, {"hostname", ""}}));
}

TEST(EtcFiles, TheRecordIsAsItHasAlwaysBeenStoredAndAnyOtherIsRefused) {
  const std::string stored = "\242crunatefiles\241ehosts\202ba\nb\377\n";
  const auto record = EtcRecord::parse(stored);
  EXPECT_EQ(std::tuple(record.run, record.files.at("hosts").edited, record.bytes()),
            std::tuple("t", "\377\n", stored));
  for (const auto& bytes : {stored.substr(0, 20), std::string("\242crunatefiles\200"), std::string("\240")}) {
    EXPECT_THAT([&] { EtcRecord::parse(bytes); }, ThrowsMessage<Error>(HasSubstr("damaged")));
  }
}

}  // namespace
}  // namespace vprov::docker
