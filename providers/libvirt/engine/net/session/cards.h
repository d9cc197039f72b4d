#pragma once

#include "engine/domain.h"

// What an active domain of a session daemon needs before it reaches anyone, or anyone reaches it.
namespace vprov::libvirt {

// Joins its cards to the switch, and opens its routers' ports. Does nothing on another daemon.
void connect_cards(const Domain& domain, const Instance& machine, const Config& config,
                   const std::stop_token& stop);
// The same if the switch has been killed, sshd has moved, or libvirt has started the machine behind vprov's
// back. Never fails, so that such a machine can still be halted.
void mend_cards(const Domain& domain, const Instance& machine, const Config& config);

}  // namespace vprov::libvirt
