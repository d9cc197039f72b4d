#include "config/daemon/selection.h"

#include <fmt/core.h>

#include "config/sections.h"

namespace vprov::libvirt {
namespace {

// 0.3.0 took such settings for the local daemon, and the machines that it made with them stay there.
bool was_taken_for_local(const MachineSpec& stored, const Daemon& own, const Daemon& selected) {
  const auto& block = stored.settings_for("libvirt");
  const auto then = selected_daemon(stored);
  return own.kind == Daemon::Kind::system && block.find("uri") == nullptr &&
         (block.find("connect_via_ssh") != nullptr || block.find("id_ssh_key_file") != nullptr) && then &&
         then->is_remote() && then->name() == selected.name() &&
         is_among(then->host, {"localhost", "127.0.0.1"});
}

}  // namespace

std::optional<Daemon> selected_daemon(const MachineSpec& spec) {
  Findings findings;
  Reader libvirt(spec.settings_for("libvirt"), findings);
  auto daemon = read_daemon(libvirt);
  return findings.errors().empty() ? std::optional(std::move(daemon)) : std::nullopt;
}

Daemon daemon_with(const Instance& machine, const std::string& own_uri) {
  const auto& spec = machine.today ? *machine.today : machine.spec;
  const auto selected = selected_daemon(spec);
  if (own_uri.empty()) return selected.value_or(Daemon{});
  auto own = Daemon::at(own_uri);
  if (selected && selected->name() == own.name()) return *selected;
  if (!machine.today || !selected || was_taken_for_local(machine.spec, own, *selected)) return own;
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
