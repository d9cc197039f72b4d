#include "sdk/ssh/login.h"

#include <gmock/gmock.h>

namespace vprov::ssh {
namespace {

using testing::ElementsAre;

TEST(ClientArguments, TellsOptionsFromTheirValuesAndFromTheCommand) {
  const auto words = ClientArguments::parse({"-At", "-L", "80:web:80", "-vo", "A=b", "-Jgate", "ls", "-l"});

  EXPECT_THAT(words.options, ElementsAre("-At", "-L", "80:web:80", "-vo", "A=b", "-Jgate"));
  EXPECT_THAT(words.connection_options, ElementsAre("-o", "A=b", "-Jgate"));
  EXPECT_THAT(words.command, ElementsAre("ls", "-l"));
}

TEST(Client, GetsAShellThatRunsCommands) {
  const Instance machine{};
  const Login login({machine, {"192.0.2.1", 22}, "/project"});
  ::setenv("SHELL", "/usr/sbin/nologin", 1);
  EXPECT_EQ(login.client({}, {}, false).env["SHELL"], "/bin/sh");
  ::setenv("SHELL", "/bin/sh", 1);
  EXPECT_TRUE(login.client({}, {}, false).env.empty());
}

TEST(RemoteCommand, KeepsEveryWordAsItIs) {
  const std::string text = "it's \"$(x)\" `y` \\\\ \\' é\n!";

  EXPECT_EQ(capture({{"sh", "-c", remote_command({"printf", "%s|", text, ""})}}).out, text + "||");
}

}  // namespace
}  // namespace vprov::ssh
