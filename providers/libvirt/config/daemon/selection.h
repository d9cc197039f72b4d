#pragma once

#include "config/daemon/daemon.h"
#include "sdk/instance.h"

namespace vprov::libvirt {

// The one that its settings, or else LIBVIRT_DEFAULT_URI, select. Throws if they are wrong.
Daemon selected_daemon(const MachineSpec& spec);
std::optional<Daemon> selected_daemon_if_valid(const MachineSpec& spec);

// The daemon at `own_uri`, which has the machine, with today's way of logging in. Throws if another is
// selected. A machine with no `own_uri` goes to the selected one.
Daemon daemon_with(const Instance& machine, const std::string& own_uri);

// Whether a setting only says where the daemon is, or how to reach it.
bool is_about_daemon(const std::string& setting);

}  // namespace vprov::libvirt
