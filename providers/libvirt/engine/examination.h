#pragma once

#include <vector>

#include "provider/provider.h"

namespace vprov::libvirt {

// Provider::examine. It only reads. With no machines, it looks at what one with the defaults would need.
std::vector<Checkup> examine_host(const Owner& owner, const std::vector<const MachineSpec*>& machines);

}  // namespace vprov::libvirt
