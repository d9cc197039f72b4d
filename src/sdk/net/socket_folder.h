#pragma once

#include <string>

#include "base/files.h"

// A socket's path must fit in about 100 bytes, which a machine's folder need not.
namespace vprov {

// This user's folder for the sockets of `purpose`. It depends on no variable, so every command finds it.
fs::path socket_folder(const std::string& purpose);
bool is_private_folder(const fs::path& folder);
// Creates it. Throws if another user could get at it.
void make_socket_folder(const fs::path& folder);

}  // namespace vprov
