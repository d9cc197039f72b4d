#pragma once

#include "config/net/network_plan.h"
#include "switch/plug.h"

// A session daemon has no networks. There, each is a part of the project's switch, and each card has a router
// of its own inside QEMU, which gives it its address and takes it outside.
namespace vprov::libvirt {

// Sets the attachments of the project's `machines`, and returns notices.
std::vector<Problem> plan_session_networks(const std::string& project, std::vector<MachineCards>& machines);

// For an attachment that has a network.
Plug plug_of(const std::string& machine, const Attachment& attachment);
// Plug::machine.
std::uint32_t name_digest(const std::string& name);

}  // namespace vprov::libvirt
