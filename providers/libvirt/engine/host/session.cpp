#include "engine/host/session.h"

#include <fmt/core.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/environment.h"
#include "sdk/diagnostics.h"

namespace vprov::libvirt {

std::string session_offer() {
  if (::geteuid() == 0) return {};
  return " Or use your own daemon, which needs neither root nor a group: "
         "export LIBVIRT_DEFAULT_URI=qemu:///session";
}

std::string session_start_hint() {
  if (::geteuid() == 0) return "root has no session daemon. Use qemu:///system.";
  return "libvirt starts it on demand. For that, libvirtd or virtqemud must be installed, and "
         "XDG_RUNTIME_DIR "
         "should name a folder of your own with a short path.";
}

// The library in the release archive knows only libvirtd, which Fedora no longer installs.
std::string uri_for_starting(const Daemon& session) {
  const bool is_modular = locate_program("libvirtd").empty() && !locate_program("virtqemud").empty();
  return is_modular && session.parameters.empty() ? session.name() + "?mode=direct" : session.uri;
}

void require_versions(const Connection& connection) {
  if (!connection.daemon().is_session()) return;
  unsigned long qemu = 0;
  if (virConnectGetVersion(connection, &qemu) < 0) return;  // It has no QEMU for this processor.
  if (connection.version() >= 8'002'000 && qemu >= 7'002'000) return;
  throw Error("machines on qemu:///session need libvirt 8.2 and QEMU 7.2, or later ones",
              "Upgrade them, or use qemu:///system.");
}

fs::path libvirt_data_folder(const Daemon& daemon) {
  return (daemon.is_session() ? data_home().parent_path() : "/var/lib") / "libvirt";
}

const char* qemu_log_folder(const Daemon& daemon) {
  return daemon.is_session() ? "~/.cache/libvirt/qemu/log" : "/var/log/libvirt/qemu";
}

bool fits_sockets(const Daemon& daemon, const std::string& domain_name) {
  if (!daemon.is_session()) return true;
  const auto path =
      fmt::format("{}/libvirt/qemu/lib/domain-999-{:.20}/monitor.sock",
                  environment("XDG_CONFIG_HOME").value_or(home_folder() / ".config"), domain_name);
  return path.size() < sizeof(sockaddr_un::sun_path);
}

std::string long_socket_hint(std::string_view message) {
  const auto mentions = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
  if (!mentions("/libvirt/qemu/lib/") || !(mentions("too long") || mentions("too big"))) return {};
  return "A session daemon keeps sockets below XDG_CONFIG_HOME, or ~/.config, and that path may have at most "
         "57 bytes. Set the variable to a shorter one, such as a link to that folder, and end the daemon.";
}

}  // namespace vprov::libvirt
