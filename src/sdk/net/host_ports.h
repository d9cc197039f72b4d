#pragma once

#include <functional>
#include <vector>

#include "base/files.h"
#include "model/networks.h"

// The host's end of forwarded ports.
namespace vprov {

// The host port for each of `ports`, in order: the one that it asks for or, with `auto_correct`, a spare one.
// `take` is asked for each candidate, and says whether it has got it. A port 0 stays 0. Throws an Error with
// the line of a port that cannot be had, unless any will do: that one gets 0.
std::vector<int> choose_host_ports(const std::vector<PortSpec>& ports, PortRange spare,
                                   const std::function<bool(const PortSpec& port, int host)>& take);

// For a port that the engine opens, with rights of its own.
bool is_host_port_in_use(const PortSpec& port, int host);

// For a port that vprov opens: keeps it from others until the descriptor is closed. Returns none if it is in
// use, and throws an Error if the user cannot listen there at all.
Fd hold_host_port(const PortSpec& port, int host);
// The port that it holds. For `host` 0, the system has picked one.
int number_of_port(const Fd& held);

}  // namespace vprov
