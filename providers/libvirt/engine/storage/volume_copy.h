#pragma once

#include <string>

#include "engine/storage/pool.h"

namespace vprov::libvirt {

// Makes the volume `name` in `pool` a copy of its volume `source`, holes included. Unlike libvirt's own
// cloning it also reads a disk that a paused machine has open. If it fails, a part of the copy may be left.
void copy_volume(const Pool& pool, const std::string& source, const std::string& name, Task& task);

// The same to a new file, and from one. The pool knows the new volume's format once it is refreshed.
void download_volume(const Pool& pool, const std::string& source, const fs::path& file, Task& task);
void upload_volume(const Pool& pool, const fs::path& file, const std::string& name, Task& task);

// Writes the qcow2 volume `source` with all of its backing files to `file`, by way of the new volume `spare`.
void download_flattened(const Pool& pool, const std::string& source, const std::string& spare,
                        const fs::path& file, Task& task);

}  // namespace vprov::libvirt
