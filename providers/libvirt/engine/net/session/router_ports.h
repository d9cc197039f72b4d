#pragma once

#include "engine/domain.h"
#include "engine/notes.h"
#include "sdk/ssh/forwards.h"

// On a session daemon, the host reaches a guest only through ports on 127.0.0.1 that its routers pass on: one
// for SSH, and one for each forwarded UDP port. A machine keeps their numbers for as long as they are free.
namespace vprov::libvirt {

// The guest's port at which SSH arrives.
int sshd_port_of(const Instance& machine);
// For an active domain.
void open_router_ports(const Domain& domain, const Instance& machine, const Config& config);

SshAccess router_ssh_port(const Instance& machine);
void aim_at_routers(ssh::Forwards& forwards, const Instance& machine);

// Returns what is left of `timeout` when sshd answers, or else less than nothing. It calls `check` meanwhile.
// A router accepts each connection at once and then tries the guest only every few seconds, so ssh alone
// would be late.
Seconds await_greeting(const Instance& machine, const fs::path& heard_mark, Seconds timeout,
                       const std::function<void()>& check, const std::stop_token& stop);

}  // namespace vprov::libvirt
