#pragma once

#include <string>

#include "config/config.h"

namespace vprov::libvirt {

// The host's virtiofsd. Empty if it has none.
std::string find_virtiofsd();

// The program that libvirt runs in its place: helper/run_virtiofsd.cpp.
fs::path virtiofsd_helper();

// Runs that for `place` where libvirt will not. Returns once it listens. It ends with its first client.
void start_virtiofsd(const fs::path& place, const fs::path& socket);

// It holds a place for each of the machine's folders, under that folder's tag.
fs::path shares_folder(const Instance& machine);
// Writes what the helper needs to know into `place`, which libvirt is then told to share.
// The guest sees the user's files as those of `owner`, "UID:GID".
void describe_share(const fs::path& place, const SharedFolder& folder, const std::string& owner);
// The `owner` that it was last given. Empty if there is no such place.
std::string owner_in_share(const fs::path& place);

}  // namespace vprov::libvirt
