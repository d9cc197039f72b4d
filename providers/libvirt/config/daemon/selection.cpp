#include "config/daemon/selection.h"

#include <fmt/core.h>

#include "config/sections.h"

namespace vprov::libvirt {
namespace {

// 0.3.0 took such settings for the local daemon, and the machines that it made with them stay there.
bool was_taken_for_local(const MachineSpec& stored, const Daemon& own, const Daemon& selected) {
  const auto& block = stored.settings_for("libvirt");
  const auto then = selected_daemon_if_valid(stored);
  return own.kind == Daemon::Kind::system && block.find("uri") == nullptr &&
         (block.find("connect_via_ssh") != nullptr || block.find("id_ssh_key_file") != nullptr) && then &&
         then->is_remote() && then->name() == selected.name() &&
         is_among(then->host, {"localhost", "127.0.0.1"});
}

}  // namespace

Daemon selected_daemon(const MachineSpec& spec) {
  Findings findings;
  Reader libvirt(spec.settings_for("libvirt"), findings);
  auto daemon = read_daemon(libvirt);
  findings.throw_errors();
  return daemon;
}

std::optional<Daemon> selected_daemon_if_valid(const MachineSpec& spec) {
  std::optional<Daemon> daemon;
  Findings().attempt([&] { daemon = selected_daemon(spec); });
  return daemon;
}

Daemon daemon_with(const Instance& machine, const std::string& own_uri) {
  const auto& spec = machine.today ? *machine.today : machine.spec;
  if (own_uri.empty()) return selected_daemon(spec);
  auto own = Daemon::at(own_uri);
  const auto selected = machine.today ? selected_daemon(spec) : selected_daemon_if_valid(spec);
  if (selected && selected->name() == own.name()) return *selected;
  if (!machine.today || was_taken_for_local(machine.spec, own, *selected)) return own;
  throw Error(fmt::format("the machine '{}' belongs to the engine at {}, but {} is selected", spec.name,
                          own.name(), selected->name()),
              fmt::format("Select {} again, in the Vagrantfile or with LIBVIRT_DEFAULT_URI. To move the "
                          "machines, run `vprov destroy` there first.",
                          own.uri));
}

bool is_about_daemon(const std::string& setting) {
  return is_among(setting, {"connect_via_ssh", "host", "id_ssh_key_file", "port", "proxy_command",
                            "qemu_use_session", "socket", "uri", "username"});
}

}  // namespace vprov::libvirt
