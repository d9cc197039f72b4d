#include "engine/remote/login.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "base/text.h"
#include "sdk/ssh/connection.h"

namespace vprov::libvirt {
namespace {

std::mutex logins_mutex;
std::map<std::string, std::weak_ptr<ssh::RemoteHost>> logins;  // By URI.

std::vector<std::string> host_key_options(const Daemon& daemon) {
  const auto verify = daemon.parameter("known_hosts_verify");
  if (verify == "ignore") {
    return {"-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null",
            "-oGlobalKnownHostsFile=/dev/null"};
  }
  std::vector<std::string> options;
  // As libvirt documents no_verify: a new host is accepted, and a known one is still checked.
  if (verify == "auto" || std::atoi(daemon.parameter("no_verify").c_str()) != 0) {
    options.emplace_back("-oStrictHostKeyChecking=accept-new");
  }
  if (const auto file = daemon.parameter("known_hosts"); !file.empty()) {
    options.push_back("-oUserKnownHostsFile=" + ssh::config_path(file));
  }
  return options;
}

ssh::RemoteHost::Address login_address(const Daemon& daemon) {
  ssh::RemoteHost::Address address{.host = daemon.host,
                                   .user = daemon.user,
                                   .port = std::atoi(daemon.port.c_str()),
                                   .key_file = daemon.parameter("keyfile"),
                                   .options = host_key_options(daemon)};
  if (auto program = daemon.parameter("command"); !program.empty()) address.program = std::move(program);
  return address;
}

}  // namespace

std::shared_ptr<ssh::RemoteHost> remote_host_of(const Daemon& daemon) {
  const std::lock_guard lock(logins_mutex);
  auto host = logins[daemon.uri].lock();
  if (!host) logins[daemon.uri] = host = std::make_shared<ssh::RemoteHost>(login_address(daemon));
  return host;
}

SshRoute route_through(const Daemon& daemon) {
  if (daemon.proxy_command.empty()) return remote_host_of(daemon)->route();
  return {"libvirt.proxy_command", daemon.proxy_command, daemon.proxy_command};
}

// libvirt gives its `command` the arguments of an ssh, of which the last finds the daemon's socket. A session
// of its own keeps Ctrl-C from ending the connection before vprov has cleared up.
std::string uri_over_login(const Daemon& daemon, ssh::RemoteHost& host, const fs::path& folder) {
  auto ssh = host.program({}).argv;
  ssh.pop_back();
  const auto script = folder / "ssh";
  // A file that this process has written may still be open in a child of another thread, and cannot run then.
  const auto written =
      capture({{"sh", "-c", R"(cat >"$0" && chmod 700 "$0")", script}},
              fmt::format("#!/bin/sh\nfor last do :; done\nexec setsid {} \"$last\"\n", shell_join(ssh)));
  if (written.status != 0)
    throw Error(fmt::format("cannot write {}: {}", script.string(), trim(written.err)));
  auto uri = "qemu+ssh://host/system?command=" + uri_escaped(script);
  for (const auto* name : {"mode", "netcat", "proxy", "socket"}) {
    if (const auto value = daemon.parameter(name); !value.empty())
      uri += fmt::format("&{}={}", name, uri_escaped(value));
  }
  return uri;
}

void require_logins() {
  std::unique_lock lock(logins_mutex);
  const auto all = logins;
  lock.unlock();
  for (const auto& [uri, login] : all) {
    if (const auto host = login.lock(); host && (host->drops() > 0 || host->has_dropped()))
      throw host->dropped();
  }
}

// Only a login of its own is told why a connection has failed.
void require_forwarding(const ssh::RemoteHost& host, const std::string& target, const std::stop_token& stop) {
  const auto answer = ssh::capture_within(Seconds(30), host.client({"-oLogLevel=INFO", "-W", target}), stop);
  if (answer.err.find("administratively prohibited") == std::string::npos) return;
  throw Error(
      fmt::format("the sshd of {} forbids forwarding, by which its machines are reached", host.name()),
      "Set AllowTcpForwarding yes there, or name another way in libvirt.proxy_command.");
}

}  // namespace vprov::libvirt
