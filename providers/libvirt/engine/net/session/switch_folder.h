#pragma once

#include "engine/domain.h"

// The folder in which a project's QEMUs on a session daemon listen, and the switch that joins them there:
// switch/main.cpp.
namespace vprov::libvirt {

fs::path switch_folder(const std::string& project);
void make_switch_folder(const std::string& project);
void remove_switch_folder(const std::string& project);
// How the paths of a machine's files there start.
std::string socket_path_prefix(const std::string& project, const std::string& machine);
// Of a machine that is off. It also ends each virtiofsd that still waits for it.
void remove_sockets(const std::string& project, const std::string& machine);

// These are for an active domain.
void connect_to_switch(const Domain& domain, const std::stop_token& stop);
bool has_lost_switch(const Domain& domain);
// The file that appears once its first card has sent a frame. Empty if that is on no switch.
fs::path heard_mark_of(const Domain& domain);

}  // namespace vprov::libvirt
