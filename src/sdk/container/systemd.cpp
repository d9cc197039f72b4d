#include "sdk/container/systemd.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/stop.h"
#include "base/text.h"
#include "embedded/sdk/container/await_systemd.sh.h"
#include "embedded/sdk/container/boot.sh.h"
#include "embedded/sdk/container/install_server.sh.h"
#include "model/defaults.h"

namespace vprov::container {
namespace {

// A script that names systemd may never start it, and a service may be waiting for a machine that is halted.
constexpr Seconds longest_optional_wait(60);

void show_boot_warnings(Guest& guest, Task& task) {
  constexpr const char* script = "[ ! -f /run/vprov-warnings ] || cat /run/vprov-warnings";
  for (const auto& line :
       split(guest.require("read its warnings", script, As::root, {}, task.stop()), '\n')) {
    if (!line.empty()) task.warn(line);
  }
}

}  // namespace

// The name goes into shell code and into sudoers as it is.
std::string login_user(const Settings& ssh) {
  auto name = ssh.text("username", "vagrant");
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  if (name.empty() || (std::isalpha(static_cast<unsigned char>(name[0])) == 0 && name[0] != '_') ||
      !std::ranges::all_of(name, is_allowed)) {
    throw Error(ssh.where_is("username"),
                fmt::format("'{}' cannot be the name of the container's user", name),
                "Start with a letter, and go on with letters, digits, '_', '.' and '-'.");
  }
  return name;
}

std::string login_code(const std::string& user, As who) {
  if (user.empty()) return {};
  return fmt::format("cd ~{0} 2>/dev/null; export USER={1} LOGNAME={1}{2}; ", user,
                     who == As::root ? "root" : user, who == As::root ? " SUDO_USER=" + user : "");
}

std::string install_server_script() {
  return std::string(embedded::install_server_sh);
}

std::string boot_script() {
  return std::string(embedded::boot_sh);
}

void await_systemd(const Instance& machine, const Boot& boot, Guest& guest, Task& task) {
  const auto script =
      fmt::format("stops_like_systemd={} whole_boot={}\n{}", boot.stops_like_systemd ? "yes" : "",
                  boot.is_whole ? "yes" : "", embedded::await_systemd_sh);
  const Seconds timeout(boot_timeout_of(machine.spec));
  const auto start = std::chrono::steady_clock::now();
  for (bool first = true;; first = false) {
    const auto answer = guest.require("wait for systemd", script, As::root, {}, task.stop());
    const auto lines = split(trim(answer), '\n');
    if (trim(answer).empty()) break;
    if (first) task.say("waiting for systemd");
    const Seconds waited = std::chrono::steady_clock::now() - start;
    if (lines[0] == "script" && waited > std::min(timeout, longest_optional_wait)) {
      return task.warn("its command has not started systemd, so vprov goes on without it");
    }
    std::string jobs;
    for (std::size_t i = 1; i < lines.size(); ++i) jobs += fmt::format("\n    {}", trim(lines[i]));
    if (lines[0] == "starting" && waited > longest_optional_wait &&
        machine.spec.vm.find("boot_timeout") == nullptr) {
      task.warn("vprov goes on, though services are still starting:" + jobs);
      break;
    }
    if (waited <= timeout) continue;
    throw Error(machine.spec.settings_for(machine.spec.provider).where,
                fmt::format("its systemd is not ready after {:.0f} s{}", timeout.count(), jobs),
                "Look at `vprov ssh -c 'sudo journalctl -b'`, or raise `config.vm.boot_timeout`.");
  }
  if (boot.is_whole) show_boot_warnings(guest, task);
}

}  // namespace vprov::container
