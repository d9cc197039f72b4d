#pragma once

#include "config/daemon/host_facts.h"
#include "config/domain_xml.h"
#include "sdk/task.h"

// The host's own network devices.
namespace vprov::libvirt {

// The first of a public card's devices that the host has, or else that of the default route.
DomainParts::HostDevice find_host_device(const HostFacts& host, const Card& card, Task& task);

}  // namespace vprov::libvirt
