#pragma once

#include "config/domain_xml.h"
#include "engine/storage/pool.h"

namespace vprov::libvirt {

// Whether `path` means a file of this computer. With a remote daemon, a path outside the project's `root`
// means the host's file, if there is one. Throws if neither has it.
bool is_on_workstation(const Connection& connection, const std::string& path, const fs::path& root,
                       const char* noun, const Location& where);

// A raw file that QEMU only reads, such as an ISO. QEMU runs as a user of its own, or on another host, so a
// file that it may not be able to read is copied to `pool`, once for the project.
// remove_unused_shared_disks() removes the copy.
DomainParts::File within_qemus_reach(const std::string& path, const Pool& pool, const std::string& project,
                                     Task& task, bool is_firmware = false);

}  // namespace vprov::libvirt
