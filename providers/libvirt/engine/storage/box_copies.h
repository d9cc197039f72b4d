#pragma once

#include <functional>

#include "config/daemon/daemon.h"

// Which daemons have a copy of a box. No Vagrantfile is at hand when it is removed.
namespace vprov::libvirt {

void note_box_copy(const std::string& box_id, const Daemon& daemon);

// Calls `forget` for each daemon that may have one, and drops its note unless that throws.
void forget_box_copies(const std::string& box_id, const std::function<void(const Daemon&)>& forget);

}  // namespace vprov::libvirt
