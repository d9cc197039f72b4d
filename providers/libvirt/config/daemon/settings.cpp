// Which daemon a machine's settings select, as in vagrant-libvirt.
#include <fmt/core.h>

#include "base/environment.h"
#include "base/text.h"
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

// The settings from which a URI is made, or which fill its gaps.
struct DaemonSettings {
  explicit DaemonSettings(Reader& libvirt)
      : host(libvirt.text("host")),
        port(libvirt.number("port", 0, 65535)),
        user(libvirt.text("username")),
        key(libvirt.text("id_ssh_key_file")),
        socket(libvirt.text("socket")),
        by_ssh(libvirt.flag("connect_via_ssh", !key.empty())),
        session(libvirt.flag("qemu_use_session")) {}

  bool names_this_computer() const { return is_among(host, {"", "localhost", "127.0.0.1"}); }
  bool is_local() const { return !by_ssh && names_this_computer(); }

  std::string uri() const {
    const auto* path = session ? "session" : "system";
    if (is_local())
      return fmt::format("qemu:///{}{}", path, socket.empty() ? "" : "?socket=" + uri_escaped(socket));
    const bool is_ipv6 = host.find(':') != host.rfind(':') && !host.starts_with('[');
    return fmt::format("qemu{}://{}/{}{}", by_ssh ? "+ssh" : "", is_ipv6 ? "[" + host + "]" : host, path,
                       by_ssh ? "?no_verify=1" : "");
  }

  // What the URI itself says wins.
  std::string fill_gaps(const Daemon& daemon) const {
    auto parameters = daemon.parameters;
    if (!key.empty()) parameters.emplace("keyfile", expand_path(key, home_folder() / ".ssh"));
    if (!socket.empty()) parameters.emplace("socket", socket);
    // The URI is stored, and used again from other folders.
    for (auto& [name, value] : parameters) {
      if (is_among(name, {"keyfile", "known_hosts"}) && !value.empty())
        value = expand_path(value, fs::current_path());
    }
    std::vector<std::string> query;
    query.reserve(parameters.size());
    for (const auto& [name, value] : parameters) query.push_back(name + "=" + uri_escaped(value));
    const auto& login = daemon.user.empty() ? user : daemon.user;
    const auto number = daemon.port.empty() && port != 0 ? std::to_string(port) : daemon.port;
    return fmt::format("qemu+ssh://{}{}{}/system{}{}", login.empty() ? "" : uri_escaped(login) + "@",
                       uri_host(daemon.host), number.empty() ? "" : ":" + number, query.empty() ? "" : "?",
                       join(query, "&"));
  }

  std::string host;
  int port;
  std::string user;
  std::string key;
  std::string socket;
  bool by_ssh;
  bool session;
};

Daemon select_daemon(Reader& libvirt, const DaemonSettings& settings) {
  if (const auto uri = libvirt.text("uri"); !uri.empty()) return Daemon::at(uri, libvirt.where("uri"));
  if (settings.session) return Daemon::at(settings.uri(), libvirt.where("qemu_use_session"));
  if (!settings.is_local() || !settings.socket.empty())
    return Daemon::at(settings.uri(), libvirt.where("host"));
  const auto usual = environment("LIBVIRT_DEFAULT_URI").value_or("qemu:///system");
  const bool says_local = !settings.host.empty() || libvirt.take("connect_via_ssh") != nullptr;
  const bool says_system = libvirt.take("qemu_use_session") != nullptr;
  const auto place = usual.substr(0, usual.find('?'));
  if ((says_local && place.find(":///") == std::string::npos) ||
      (says_system && place.ends_with("/session"))) {
    return {};
  }
  return Daemon::at(usual, {"LIBVIRT_DEFAULT_URI"});
}

// The others are about libvirt's own SSH clients, or TLS.
void report_unused_parameters(const Daemon& daemon, Reader& libvirt) {
  static const Names used =
      split("command keyfile known_hosts known_hosts_verify mode netcat no_tty no_verify proxy socket", ' ');
  for (const auto& [name, value] : daemon.parameters) {
    if (is_among(name, used)) continue;
    libvirt.notice("uri", fmt::format("the parameter '{}' of libvirt's URI has no effect", name),
                   "vprov logs in with OpenSSH, which reads ~/.ssh/config.");
  }
}

// Files often repeat in these what their URI says. Only a contradiction is worth a word.
void report_overruled_settings(const Daemon& daemon, const DaemonSettings& settings, Reader& libvirt) {
  if (libvirt.text("uri").empty()) return;
  const auto differs = [](const std::string& set, const std::string& used) {
    return !set.empty() && set != used;
  };
  const auto port = settings.port == 0 ? "" : std::to_string(settings.port);
  const auto key = settings.key.empty() ? "" : expand_path(settings.key, home_folder() / ".ssh").string();
  const bool is_remote = daemon.is_remote();
  const std::map<std::string, bool> overruled{
      {"host", is_remote ? differs(settings.host, daemon.host) : !settings.names_this_computer()},
      {"connect_via_ssh", !is_remote && libvirt.flag("connect_via_ssh")},
      {"qemu_use_session", settings.session && !daemon.is_session()},
      {"socket", differs(settings.socket, daemon.parameter("socket"))},
      {"username", is_remote && differs(settings.user, daemon.user)},
      {"port", is_remote && differs(port, daemon.port)},
      {"id_ssh_key_file", is_remote && differs(key, daemon.parameter("keyfile"))}};
  for (const auto& [name, is_overruled] : overruled) {
    if (is_overruled)
      libvirt.notice(name, fmt::format("the libvirt setting '{}' has no effect: 'uri' wins", name));
  }
}

std::string read_proxy_command(Reader& libvirt, const Daemon& daemon) {
  auto command = libvirt.text("proxy_command");
  if (command.find_first_of("\r\n") != std::string::npos) {
    libvirt.error("proxy_command", "'proxy_command' must be a single line");
    return {};
  }
  // The default of vagrant-libvirt. If there is no such file, ssh goes on to the user's other keys.
  const auto key = daemon.parameters.contains("keyfile") ? daemon.parameter("keyfile")
                                                         : (home_folder() / ".ssh/id_rsa").string();
  const std::map<std::string, std::string> values{{"{host}", daemon.host},
                                                  {"{port}", daemon.port.empty() ? "22" : daemon.port},
                                                  {"{username}", daemon.user},
                                                  {"{id_ssh_key_file}", key}};
  for (const auto& [mark, value] : values) {
    if (value.empty() && command.find(mark) != std::string::npos) {
      libvirt.error("proxy_command", fmt::format("'proxy_command' holds {}, which is not set", mark));
    }
    command = replace_all(command, mark, replace_all(value, "%", "%%"));
  }
  return command;
}

}  // namespace

Daemon read_daemon(Reader& libvirt) {
  const DaemonSettings settings(libvirt);
  libvirt.take("proxy_command");
  Daemon daemon;
  libvirt.findings().attempt([&] {
    daemon = select_daemon(libvirt, settings);
    if (daemon.is_remote()) daemon = Daemon::at(settings.fill_gaps(daemon), libvirt.where("username"));
    report_overruled_settings(daemon, settings, libvirt);
    if (daemon.is_remote()) {
      daemon.proxy_command = read_proxy_command(libvirt, daemon);
      const auto key = daemon.parameter("keyfile");
      if (std::error_code hidden; key.starts_with('/') && !fs::exists(key, hidden)) {
        libvirt.notice(settings.key.empty() ? "uri" : "id_ssh_key_file",
                       fmt::format("cannot find the key {}", key));
      }
      return report_unused_parameters(daemon, libvirt);
    }
    for (const auto* name : {"username", "port", "id_ssh_key_file", "proxy_command"}) {
      if (libvirt.take(name) == nullptr) continue;
      libvirt.notice(name, fmt::format("the libvirt setting '{}' has no effect on {}", name, daemon.name()));
    }
  });
  return daemon;
}

}  // namespace vprov::libvirt
