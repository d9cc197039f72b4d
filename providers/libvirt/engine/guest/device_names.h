#pragma once

#include "engine/notes.h"

namespace vprov::libvirt {

// Whether it is a cloud image that stands in for a box whose cards are eth0, eth1 and so on.
bool stands_in_for_eth_names(const BoxImage& box);

// Shell code that lets scripts find the cards and disks under the names that their authors knew.
std::string code_to_name_devices(const Config& config, const Notes& notes);

}  // namespace vprov::libvirt
