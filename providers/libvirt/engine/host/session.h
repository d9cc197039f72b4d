#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "engine/connection.h"

// The user's own daemon, qemu:///session. libvirt starts it on demand.
namespace vprov::libvirt {

// A sentence to add for a user who cannot reach the system's daemon. Empty for root, who has no session.
std::string session_offer();
std::string session_start_hint();
// The URI with which libvirt starts a daemon that this host has.
std::string uri_for_starting(const Daemon& session);

// These take a daemon of any kind.

// Throws if it or its QEMU is too old.
void require_versions(const Connection& connection);
// Where it has the folders of its pools.
fs::path libvirt_data_folder(const Daemon& daemon);
const char* qemu_log_folder(const Daemon& daemon);
// A session keeps its sockets below the home folder, and each domain's has that domain's name in its path.
bool fits_sockets(const Daemon& daemon, const std::string& domain_name);
// Empty unless libvirt's `message` is about that.
std::string long_socket_hint(std::string_view message);

}  // namespace vprov::libvirt
