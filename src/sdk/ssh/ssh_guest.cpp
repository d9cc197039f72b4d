#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/text.h"
#include "embedded/sdk/ssh/in_terminal.sh.h"
#include "embedded/sdk/ssh/marked.sh.h"
#include "embedded/sdk/ssh/sudo_with_variables.sh.h"
#include "model/defaults.h"
#include "sdk/guest/login_shell.h"
#include "sdk/ssh/marks.h"
#include "sdk/ssh/wait.h"

namespace vprov::ssh {
namespace {

bool forwards_variables(const Settings& ssh) {
  const auto* names = ssh.find("forward_env");
  return ssh.flag("forward_agent") || (names != nullptr && names->value != false);
}

std::vector<std::string> as_root(const Login& login, std::vector<std::string> words) {
  if (login.user == "root") return words;
  const auto* custom = login.settings.find("sudo_command");
  if (custom == nullptr && forwards_variables(login.settings)) {
    return {"sh",    "-c",          std::string(embedded::sudo_with_variables_sh),
            "vprov", random_hex(8), shell_join(words)};
  }
  if (custom == nullptr) {
    words.insert(words.begin(), {"sudo", "-E", "-H"});
    return words;
  }
  // `%c` may stand between quotes or pass through another shell, so it has to be plain words.
  const auto file = "/tmp/vprov-" + random_hex(8);
  const auto script =
      fmt::format("(umask 077; set -C; printf %s \"$1\" >{0}) || exit\ntrap 'rm -f {0}' EXIT\n{1}", file,
                  replace_all(custom->text(), "%c", "sh " + file));
  return {"sh", "-c", script, "vprov", shell_join(words)};
}

class SshGuest : public Guest {
 public:
  explicit SshGuest(const Target& target)
      : connection_(Login(target)), boot_timeout_(boot_timeout_of(target.machine.spec)) {}

  int execute(const std::string& script, As who, const Streams& streams) override {
    const auto token = random_hex(8);
    std::vector<std::string> words{"sh", "-c", std::string(embedded::marked_sh), "vprov", token, script};
    if (who == As::root) words = as_root(login(), std::move(words));
    if (login().settings.flag("pty")) {
      words = {"sh", "-c", std::string(embedded::in_terminal_sh), "vprov", shell_join(words)};
    }

    MarkFilter filter(token, streams.output);
    const int status =
        run_program(connection_.program(remote_command(words), streams.stop),
                    {streams.input, std::bind_front(&MarkFilter::take, &filter), streams.stop});
    filter.finish();
    if (status == 255 && !filter.script_returned_255()) throw lost_connection(filter);
    if (filter.script_started()) return status;
    if (streams.output) streams.output(Stream::err, why_not_started(who, filter));
    return status != 0 ? status : 1;
  }

  int attach(const std::optional<std::string>& command, Terminal terminal,
             const std::vector<std::string>& extra) override {
    const auto typed = ClientArguments::parse(extra);
    const auto configured = login().extra_args();
    auto remote = typed.command.empty() ? configured.command : typed.command;
    if (command) remote = {remote_command(login_command(shell(), command))};

    auto first = typed.options;
    first.insert(first.end(), configured.options.begin(), configured.options.end());
    // A forward would outlive its command in the shared connection, and a person's shell should outlive that.
    const bool shared = first.empty() && !remote.empty() && !login().settings.flag("forward_x11");
    if (shared) first = connection_.open({});
    first.emplace_back(terminal == Terminal::yes && (command || remote.empty()) ? "-oRequestTTY=yes"
                                                                                : "-oRequestTTY=no");

    auto program = login().client(first);
    program.argv.front() = login().settings.text("ssh_command", "ssh");
    program.argv.insert(program.argv.end(), {"--", login().host});
    program.argv.insert(program.argv.end(), remote.begin(), remote.end());
    return run_attached(program);
  }

  std::string shell() const override { return login().settings.text("shell"); }

  void reconnect(const std::stop_token& stop) override {
    if (const auto failure = retry_login(connection_, boot_timeout_, stop, [](const std::string&) {})) {
      throw Error(fmt::format("cannot log in to {} again: {}", login().machine, *failure),
                  "If it is only slow, raise config.vm.boot_timeout.");
    }
  }

 private:
  const Login& login() const { return connection_.login(); }

  Error lost_connection(const MarkFilter& filter) const {
    const auto said = filter.script_started() ? "" : filter.preamble();
    std::string hint = "If a step restarts the guest, let `reboot: true` do that instead.";
    if (login().route) hint.insert(0, "If the connection to the host has dropped, run the command again. ");
    return Error(
        fmt::format("lost the SSH connection to {}{}{}", login().name(), said.empty() ? "" : ": ", said),
        hint);
  }

  std::string why_not_started(As who, const MarkFilter& filter) const {
    if (who == As::user || login().user == "root") return filter.preamble() + "\n";
    return fmt::format("{}\nGive '{}' sudo without a password, or set config.ssh.sudo_command.\n",
                       filter.preamble(), login().user);
  }

  Connection connection_;
  Seconds boot_timeout_;
};

}  // namespace

std::unique_ptr<Guest> connect(const Target& target) {
  return std::make_unique<SshGuest>(target);
}

}  // namespace vprov::ssh
