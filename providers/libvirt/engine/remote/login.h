#pragma once

#include "config/daemon/daemon.h"
#include "sdk/ssh/remote_host.h"

// The SSH login to a remote daemon's host.
namespace vprov::libvirt {

// The same object for all who ask while one of them holds it, so that they share the login.
std::shared_ptr<ssh::RemoteHost> remote_host_of(const Daemon& daemon);

// How its guests are reached.
SshRoute route_through(const Daemon& daemon);

// A URI with which libvirt uses that login in place of its own ssh. It is good while `folder` is there.
std::string uri_over_login(const Daemon& daemon, ssh::RemoteHost& host, const fs::path& folder);

// Throws if one of the logins has dropped at any time.
void require_logins();

// Throws if the host's sshd will not pass a connection on to `target`, "address:port".
void require_forwarding(const ssh::RemoteHost& host, const std::string& target, const std::stop_token& stop);

}  // namespace vprov::libvirt
