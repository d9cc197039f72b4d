#pragma once

#include "config/daemon/host_facts.h"
#include "engine/connection.h"

// The daemon's host, which need not be this computer.
namespace vprov::libvirt {

std::string own_boot_id();  // This computer's.

// As it is now.
HostFacts look_at_host(const Connection& connection);

// Without following a link. `unknown` if a folder above it is closed to the user.
fs::file_type file_type_on_host(const Connection& connection, const std::string& path);

// How to install those Debian packages there.
std::string host_install_hint(const Connection& connection, const std::vector<std::string>& packages);

}  // namespace vprov::libvirt
