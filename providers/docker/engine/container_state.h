#pragma once

#include "engine/containers.h"

// What the engine's listing says of a machine's container.
namespace vprov::docker {

// Differs for each start of the container.
std::string run_of(const Instance& machine, const Container& container);
Observed observed_as(const Instance& machine, const Container& container);
std::vector<ForwardedPort> forwarded_ports(const Instance& machine, const Container& container);
SshAccess sshd_of(Engine& engine, const Instance& machine, const Container& container);

}  // namespace vprov::docker
